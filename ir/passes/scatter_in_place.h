#pragma once

#include "ir/graph.h"

namespace sylvite {

// Has each scatter write into its operand, where nothing reads that afterwards. So a loop that sets
// one row on each trip takes linear time. A scatter from a state to its next value also records
// what it overwrites, for a call that fails. The graph must be fused, which settles when each value
// is read.
void ScatterInPlace(Graph& graph);

}  // namespace sylvite
