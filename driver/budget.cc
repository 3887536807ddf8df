#include "driver/budget.h"

#include <algorithm>
#include <format>
#include <vector>

#include "ir/memory/memory_map.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Each try takes tensors to be large from at most this share of the size before.
constexpr double kStep = 0.7;
// The search ends after so many tries in a row that save nothing.
constexpr int kMostIdleTries = 3;
constexpr size_t kTensorsNamed = 12;

int64_t MostBytes(const Tenant& tenant) { return tenant.bytes.range().max; }

int64_t MostWorkspace(const MemoryPlan& plan, int threads) {
  if (plan.worst_case) {
    return (plan.worst_case->tensor_bytes + threads * plan.worst_case->scratch_bytes).range().max;
  }
  if (plan.uses_arena()) {
    throw UserError(
        "--max-workspace cannot be promised: the workspace depends on the inputs' values; "
        "--max-trips or --fix may bound it");
  }
  std::vector<Dim> symbols;
  CollectSymbols(plan.upfront.tensor_bytes + plan.upfront.scratch_bytes, symbols);
  const auto widest =
      std::ranges::max_element(symbols, {}, [](const Dim& symbol) { return symbol.range().max; });
  throw UserError(
      "--max-workspace cannot be promised: the workspace grows with the dimension {}; bound it "
      "with --dim",
      ToString(*widest));
}

// The step at which the workspace is fullest.
struct Peak {
  std::string origin;
  std::vector<Tenant> alive;  // Largest first.
};

Peak FindPeak(const Graph& graph, const MemoryPlan& plan) {
  MemoryMap map = MapMemory(graph, plan);
  if (map.steps.empty()) return {"the copying of outputs"};
  std::vector<int64_t> live_bytes(map.steps.size());
  for (const Tenant& tenant : map.tenants) {
    for (size_t step = tenant.first_step; step <= tenant.last_step; ++step) {
      live_bytes[step] += MostBytes(tenant);
    }
  }
  const size_t peak = std::ranges::max_element(live_bytes) - live_bytes.begin();
  std::erase_if(map.tenants,
                [&](const Tenant& t) { return peak < t.first_step || t.last_step < peak; });
  std::ranges::stable_sort(map.tenants, std::greater(), MostBytes);
  return {map.steps[peak]->origin, std::move(map.tenants)};
}

std::string Describe(const Peak& peak, const Demand& worst, int threads) {
  std::string text = std::format("alive at the peak, in {}:", peak.origin);
  const auto line = [&](int64_t bytes, const std::string& what) {
    if (bytes > 0) text += std::format("\n{:>12} bytes  {}", bytes, what);
  };
  int64_t all_bytes = 0, unnamed_bytes = 0;
  for (size_t i = 0; i < peak.alive.size(); ++i) {
    const Tenant& tenant = peak.alive[i];
    all_bytes += MostBytes(tenant);
    if (i < kTensorsNamed) {
      line(MostBytes(tenant), ToString(tenant.type) + " of " + tenant.origin);
    } else {
      unnamed_bytes += MostBytes(tenant);
    }
  }
  line(unnamed_bytes, "smaller tensors");
  line(worst.tensor_bytes.range().max - all_bytes, "gaps between tensors");
  line(threads * worst.scratch_bytes.range().max, "the kernels' scratch");
  return text;
}

}  // namespace

// The tries do not depend on the budget, so that the least which an error reports can be met.
int64_t FitBudget(int64_t budget, int threads, const LeanGraph& make) {
  int64_t large_bytes = INT64_MAX, least = INT64_MAX;
  std::string leanest;
  for (int idle_tries = 0; idle_tries < kMostIdleTries;) {
    const Graph graph = make(large_bytes);
    const MemoryPlan plan = PlanMemory(graph, {}, /*saves_memory=*/true);
    const bool is_first = least == INT64_MAX;
    const int64_t bytes = is_first || plan.worst_case ? MostWorkspace(plan, threads) : INT64_MAX;
    if (bytes <= budget) return large_bytes;
    if (bytes < least) {
      least = bytes;
      idle_tries = 0;
      const Peak peak = FindPeak(graph, plan);
      leanest = Describe(peak, plan.worst_case.value(), threads);
      // The peak stays until one of its tensors counts as large.
      if (!peak.alive.empty()) large_bytes = std::min(large_bytes, MostBytes(peak.alive[0]));
    } else {
      ++idle_tries;
    }
    large_bytes = static_cast<int64_t>(kStep * static_cast<double>(std::min(large_bytes, least)));
  }
  throw UserError("--max-workspace is {} bytes, but the leanest plan needs {} bytes\n{}", budget,
                  least, leanest);
}

}  // namespace sylvite
