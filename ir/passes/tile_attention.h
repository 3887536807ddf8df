#pragma once

#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Finds a MatMul, work along the rows of its result, and a MatMul of that, and puts them in loops
// over heads and tiles of rows, and for large static heads over the batch too. So attention's
// scores stay in the cache, and take memory that is linear in the length. No bit of a result
// changes. If it `saves_memory`, the tiles are of a form that bands can cut further.
Graph TileAttention(const Graph& graph, bool saves_memory, Remarks& remarks);

}  // namespace sylvite
