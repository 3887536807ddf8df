#pragma once

#include "ir/graph.h"

namespace sylvite {

// Elementwise work after a Concat, a shuffle, a crop or an enlargement would be a pass over memory
// of its own. Where its other operands are constants, this does it before the move instead, in the
// kernels that compute what is moved. No result changes.
Graph ComputeBeforeMoves(const Graph& graph);

}  // namespace sylvite
