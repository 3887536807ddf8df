#pragma once

#include "ir/graph.h"

namespace sylvite {

// Turns each Concat and Pad into Inserts, so that the kernel which makes a part can write it where
// it belongs. First it moves into a Pad the padding that kernels do not supply themselves: that of
// every Conv but a depthwise one, and any around an input that may be empty.
Graph LowerCopies(const Graph& graph);

}  // namespace sylvite
