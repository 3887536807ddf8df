#include "driver/budget.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <span>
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
  line(all_bytes - worst.tensor_bytes.range().max, "less, since some of those overlap");
  line(threads * worst.scratch_bytes.range().max, "the kernels' scratch");
  return text;
}

// In multiply-adds, with each dimension at its bound. `uses` starts at the region's first Call.
double WorkOf(const Region& region, std::span<const KernelUse>& uses) {
  constexpr double kPerSum = 16, kPerCopy = 2, kPerCall = 200;
  const auto most = [](const Dim& dim) { return static_cast<double>(dim.range().max); };
  double work = 0;
  for (const auto& node : region.nodes) {
    if (node->As<Call>() != nullptr) {
      const double per_element = uses[0].multiply_adds == 0 ? kPerCopy : kPerSum;
      work += most(uses[0].multiply_adds) + per_element * most(uses[0].elements) + kPerCall;
      uses = uses.subspan(1);
    }
    const auto* loop = node->As<Loop>();
    for (const Region& inner : node->regions)
      work += WorkOf(inner, uses) * (loop != nullptr ? most(loop->max_trips) : 1);
  }
  return work;
}

// One plan that has been tried.
struct Trial {
  Trial(const Banding& banding, int threads, const Frugality& frugality, const LeanGraph& make)
      : banding(banding),
        scheduled(make(banding)),
        plan(PlanMemory(scheduled.graph, {}, frugality)),
        bytes(plan.worst_case ? MostWorkspace(plan, threads) : INT64_MAX) {}

  double Work() const {
    std::span<const KernelUse> uses = scheduled.uses;
    return WorkOf(scheduled.graph.body, uses);
  }

  Banding banding;
  ScheduledGraph scheduled;
  MemoryPlan plan;
  int64_t bytes;
};

// Shows `visit` plans that take ever smaller tensors to be large, and then the same with lower
// bands, until it gives true. The tries depend on nothing else, so that the least which an error
// reports can be met.
void Search(int threads, const Frugality& frugality, const LeanGraph& make,
            const std::function<bool(const Trial&)>& visit) {
  const Trial whole({}, threads, frugality, make);
  if (visit(whole)) return;
  for (const int bands_per_large : {2, 4, 8}) {
    int64_t large_bytes = INT64_MAX, least = INT64_MAX;
    const auto step_from = [&](const Trial& trial) {
      if (trial.bytes >= least) return false;
      least = trial.bytes;
      // The peak stays until one of its tensors counts as large.
      const Peak peak = FindPeak(trial.scheduled.graph, trial.plan);
      if (!peak.alive.empty()) large_bytes = std::min(large_bytes, MostBytes(peak.alive[0]));
      return true;
    };
    step_from(whole);
    for (int idle_tries = 0; idle_tries < kMostIdleTries;) {
      large_bytes = static_cast<int64_t>(kStep * static_cast<double>(std::min(large_bytes, least)));
      const Trial trial({large_bytes, bands_per_large}, threads, frugality, make);
      if (visit(trial)) return;
      idle_tries = step_from(trial) ? 0 : idle_tries + 1;
    }
  }
}

// A chain away from the peak saves nothing, and kernels that overlap may do better than one at it.
Trial WithoutIdleChains(const Banding& banding, const Frugality& frugality, const LeanGraph& make) {
  Trial best(banding, 1, frugality, make);
  for (int chain = 0;; ++chain) {
    Banding fewer = best.banding;
    fewer.skipped.insert(chain);
    Trial trial(fewer, 1, frugality, make);
    if (trial.scheduled.uses.size() == best.scheduled.uses.size()) return best;
    if (trial.bytes <= best.bytes) best = std::move(trial);
  }
}

}  // namespace

Banding FitBudget(int64_t budget, int threads, const Frugality& frugality, const LeanGraph& make) {
  int64_t least = INT64_MAX;
  Banding chosen;
  std::string leanest;
  Search(threads, frugality, make, [&](const Trial& trial) {
    if (least != INT64_MAX && trial.bytes >= least) return false;
    least = MostWorkspace(trial.plan, threads);
    chosen = trial.banding;
    if (least > budget)
      leanest = Describe(FindPeak(trial.scheduled.graph, trial.plan), trial.plan.worst_case.value(),
                         threads);
    return least <= budget;
  });
  if (least <= budget) return chosen;
  throw UserError("--max-workspace is {} bytes, but the leanest plan needs {} bytes\n{}", budget,
                  least, leanest);
}

Banding FindLeanest(const Frugality& frugality, const LeanGraph& make) {
  constexpr double kMostWork = 1.1;
  // Bands take more code, which a smaller saving would not repay.
  constexpr double kWorthwhile = 0.95, kFewestBytesSaved = 1024;
  // Leaving chains out of a plan seldom saves more than this.
  constexpr double kPromising = 1.25;
  Banding chosen;
  double most_work = 0, least = HUGE_VAL;
  Search(1, frugality, make, [&](const Trial& first) {
    if (!first.plan.worst_case) return least == HUGE_VAL;
    if (least == HUGE_VAL) most_work = kMostWork * first.Work();
    if (static_cast<double>(first.bytes) > kPromising * least) return false;
    const Trial trial = WithoutIdleChains(first.banding, frugality, make);
    const auto bytes = static_cast<double>(trial.bytes);
    if (bytes <= std::min(kWorthwhile * least, least - kFewestBytesSaved) &&
        trial.Work() <= most_work) {
      chosen = trial.banding;
      least = bytes;
    }
    return least < 2 * kFewestBytesSaved;
  });
  return chosen;
}

void RequireFlash(const Graph& graph, int64_t weight_bytes, int64_t code_bytes, int64_t room,
                  std::string_view limit) {
  if (weight_bytes + code_bytes <= room) return;
  std::map<std::string, int64_t> by_origin;
  std::unordered_set<const Value*> counted;
  ForEachNode(graph.body, [&](const Node& node) {
    for (const Value* input : node.inputs) {
      if (input->From<Constant>() != nullptr && counted.insert(input).second)
        by_origin["the weights of " + node.origin] += input->type.bytes().offset();
    }
  });
  if (code_bytes > 0) by_origin["the code"] = code_bytes;
  std::vector<std::pair<std::string, int64_t>> parts(by_origin.begin(), by_origin.end());
  std::ranges::stable_sort(parts, std::greater(), &std::pair<std::string, int64_t>::second);
  std::string text;
  for (const auto& [what, bytes] : parts | std::views::take(kTensorsNamed))
    text += std::format("\n{:>12} bytes  {}", bytes, what);
  throw UserError("{} {} bytes, but {} {} bytes\nthe largest parts:{}", limit, room,
                  code_bytes > 0 ? "the code and the weights take" : "the weights alone take",
                  weight_bytes + code_bytes, text);
}

void RequireRam(const Graph& graph, const MemoryPlan& plan, int64_t other_bytes, int64_t room,
                std::string_view limit) {
  const int64_t bytes = (plan.upfront.tensor_bytes + plan.upfront.scratch_bytes).range().min;
  if (bytes + other_bytes <= room) return;
  throw UserError(
      "the workspace takes at least {} bytes{}, but {} {}\n{}", bytes,
      other_bytes > 0 ? std::format(", and the inputs and outputs {}", other_bytes) : "", limit,
      room, Describe(FindPeak(graph, plan), plan.upfront, 1));
}

}  // namespace sylvite
