#pragma once

#include "ir/graph.h"

namespace sylvite {

// Keeps convolutional networks channels-last. The frontend wraps each Conv and Window in
// transposes; this moves them down the graph until they meet and cancel. Other transposes and
// reshapes move below elementwise work where that is free, so that the work can fuse with its
// producer.
Graph SinkLayoutChanges(const Graph& graph);

}  // namespace sylvite
