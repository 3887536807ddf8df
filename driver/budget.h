#pragma once

// Searches for plans that take less memory, and refuses those that take too much.

#include <cstdint>
#include <functional>
#include <string_view>

#include "ir/memory/plan_memory.h"
#include "schedule/kernels.h"

namespace sylvite {

// Gives the scheduled graph that keeps tensors of more than `large_bytes` out of memory.
using LeanGraph = std::function<ScheduledGraph(int64_t large_bytes)>;

// The first `large_bytes`, going down from INT64_MAX, with which any call on `threads` fits in
// `budget`. If there is none, throws a UserError that names the tensors alive at the peak.
int64_t FitBudget(int64_t budget, int threads, const Frugality& frugality, const LeanGraph& make);

// The `large_bytes` that gives the least workspace, by an estimate, for under a tenth more work.
int64_t FindLeanest(const Frugality& frugality, const LeanGraph& make);

// These throw a UserError with the largest parts if there is not room. `limit` says whose that is,
// as in "--max-flash is". `other_bytes` are the inputs and outputs, if they share the memory.
void RequireFlash(const Graph& graph, int64_t weight_bytes, int64_t code_bytes, int64_t room, std::string_view limit);
void RequireRam(const Graph& graph, const MemoryPlan& plan, int64_t other_bytes, int64_t room, std::string_view limit);

}  // namespace sylvite
