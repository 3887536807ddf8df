#pragma once

#include <unordered_set>

#include "ir/graph.h"

namespace sylvite {

// The results of kernels that just one kernel of the same region reads, on the way to another. That
// kernel may write its result over them if its Footprint allows, which leaves more room in the
// cache.
std::unordered_set<const Value*> FindPassingValues(const Graph& graph);

}  // namespace sylvite
