#pragma once

// Searches for plans that take less memory, and refuses those that take too much.

#include <cstdint>
#include <functional>
#include <string_view>

#include "ir/memory/plan_memory.h"
#include "ir/passes/compute_in_bands.h"
#include "schedule/kernels.h"

namespace sylvite {

// Gives the scheduled graph that is computed in such bands.
using LeanGraph = std::function<ScheduledGraph(const Banding&)>;

// The first of ever leaner bandings with which any call on `threads` fits in `budget`. If there is
// none, throws a UserError that names the tensors alive at the peak.
Banding FitBudget(int64_t budget, int threads, const Frugality& frugality, const LeanGraph& make);

// The banding that gives the least workspace for, by an estimate, under a tenth more work.
Banding FindLeanest(const Frugality& frugality, const LeanGraph& make);

// These throw a UserError with the largest parts if there is not room. `limit` says whose that is,
// as in "--max-flash is". `other_bytes` are the inputs and outputs, if they share the memory.
void RequireFlash(const Graph& graph, int64_t weight_bytes, int64_t code_bytes, int64_t room,
                  std::string_view limit);
void RequireRam(const Graph& graph, const MemoryPlan& plan, int64_t other_bytes, int64_t room,
                std::string_view limit);

}  // namespace sylvite
