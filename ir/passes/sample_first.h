#pragma once

#include "ir/graph.h"

namespace sylvite {

// Where a Gather or a Slice takes a small part of what elementwise work makes of an input, as when
// a camera's frame is converted and then shrunk, this does the work on that part alone. No result
// changes.
Graph SampleFirst(const Graph& graph);

}  // namespace sylvite
