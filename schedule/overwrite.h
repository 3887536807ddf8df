#pragma once

// A kernel that has finished with each row of an operand before it writes that row, as a softmax
// has, can put its result in the operand's place. Then only one of them takes room in the cache.

#include <unordered_set>

#include "ir/graph.h"
#include "schedule/nest.h"

namespace sylvite {

// The parameter that the kernel's result could replace, or null.
const Value* FindOverwritable(const Nest& nest);

// The results of kernels that one kernel of the same region alone reads, on the way to another.
std::unordered_set<const Value*> FindPassingValues(const Graph& graph);

}  // namespace sylvite
