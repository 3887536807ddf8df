#pragma once

// Meets --max-workspace.

#include <cstdint>
#include <functional>

#include "ir/graph.h"

namespace sylvite {

// Gives the scheduled graph that keeps tensors of more than `large_bytes` out of memory.
using LeanGraph = std::function<Graph(int64_t large_bytes)>;

// The first `large_bytes`, going down from INT64_MAX, with which any call on `threads` fits in
// `budget`. If there is none, throws a UserError that names the tensors alive at the peak.
int64_t FitBudget(int64_t budget, int threads, const LeanGraph& make);

}  // namespace sylvite
