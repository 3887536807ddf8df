#pragma once

#include <cstdint>

#include "ir/graph.h"

namespace sylvite {

// Keeps tensors of more than `large_bytes` out of memory where it can: the nodes that make and use
// them run together, on one band of rows after another. Rows that two bands need are computed
// twice. No bit of a result changes.
Graph ComputeInBands(const Graph& graph, int64_t large_bytes);

}  // namespace sylvite
