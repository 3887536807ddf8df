#include "driver/report/outline.h"

#include <algorithm>
#include <unordered_map>

#include "ir/memory/memory_map.h"
#include "ir/typical_extents.h"
#include "schedule/kernels.h"

namespace sylvite {
namespace {

class Outliner {
 public:
  Outliner(const ScheduledGraph& scheduled, const MemoryPlan& plan)
      : uses_(scheduled.uses), plan_(plan) {
    std::vector<Dim> symbols;
    for (const auto& parameter : scheduled.graph.body.parameters) {
      for (const Dim& extent : parameter->shape()) CollectSymbols(extent, symbols);
    }
    for (const Dim& symbol : symbols) {
      const int64_t most = symbol.range().max;
      outline.dimensions[symbol.symbol()->name] = most < kMaxDim ? most : TypicalValue(symbol);
    }
    Walk(scheduled.graph.body, 1);
    for (const Tenant& tenant : MapMemory(scheduled.graph, plan).tenants) {
      outline.stays.push_back({tenant.origin, TypeText(tenant.type), Known(tenant.offset),
                               Known(tenant.bytes), tenant.first_step, tenant.last_step});
    }
    outline.tensor_bytes = Known(plan.upfront.tensor_bytes);
    outline.scratch_bytes = Known(plan.upfront.scratch_bytes);
  }

  Outline outline;

 private:
  Dim AtDimensions(const Dim& dim) const {
    return Substitute(dim, [&](const Dim::Atom& symbol) -> std::optional<Dim> {
      const auto value = outline.dimensions.find(symbol.name);
      if (value == outline.dimensions.end()) return std::nullopt;
      return value->second;
    });
  }

  std::string TypeText(Type type) const {
    for (Dim& extent : type.shape) extent = AtDimensions(extent);
    return ToString(type);
  }

  // Of what the inputs' shapes decide.
  int64_t Known(const Dim& dim) const { return AtDimensions(dim).constant().value(); }

  std::optional<int64_t> Most(const Dim& dim) const {
    const Dim rest = AtDimensions(dim);
    return rest.range().max < kMaxDim ? rest.range().max : rest.constant();
  }

  void Flow(const Value* from, std::set<size_t>& to) {
    const std::set<size_t>& steps = makers_[from];
    to.insert(steps.begin(), steps.end());
  }

  void Walk(const Region& region, std::optional<int64_t> launches) {
    for (const auto& node : region.nodes) {
      if (!node->regions.empty()) {
        WalkControl(*node, launches);
        continue;
      }
      std::set<size_t> sources;
      for (const Value* input : node->inputs) Flow(input, sources);
      if (node->As<Call>() != nullptr || node->As<Routine>() != nullptr) {
        outline.steps.push_back(Describe(*node, sources, launches));
        sources = {outline.steps.size() - 1};
      }
      for (const auto& output : node->outputs) makers_[output.get()] = sources;
    }
  }

  // A Loop's operands and its region's results both start with a condition.
  void WalkControl(const Node& node, std::optional<int64_t> launches) {
    const auto* loop = node.As<Loop>();
    if (loop != nullptr) {
      const int64_t trips = Most(loop->max_trips).value_or(kMaxDim);
      const bool is_bounded = launches && trips < kMaxDim && *launches < kMaxDim;
      launches = is_bounded ? std::optional(*launches * trips) : std::nullopt;
    }
    for (const Region& region : node.regions) {
      for (size_t i = 0; i < region.parameters.size(); ++i) {
        Flow(node.inputs[i + 1], makers_[region.parameters[i].get()]);
      }
      Walk(region, launches);
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        Flow(region.results[loop != nullptr ? i + 1 : i], makers_[node.outputs[i].get()]);
      }
    }
  }

  Outline::Step Describe(const Node& node, const std::set<size_t>& sources,
                         std::optional<int64_t> launches) {
    Outline::Step step = {.result = TypeText(node.output()->type),
                          .sources = sources,
                          .launches = launches,
                          .multiply_adds = 0,
                          .weight_bytes = 0};
    for (const Value* input : node.inputs) {
      if (plan_.places.at(input).kind == Place::kWeights) {
        step.weight_bytes += Most(input->type.bytes()).value_or(0);
      }
    }
    if (const auto* routine = node.As<Routine>()) {
      step.family = "routine";
      step.method = routine->name;
      step.origins = {node.origin};
    } else {
      const KernelUse& use = uses_.at(calls_++);
      step.family = use.schedule.substr(0, use.schedule.find(' '));
      step.method = use.schedule;
      step.origins = use.origins;
      step.multiply_adds = Most(use.multiply_adds);
    }
    return step;
  }

  const std::vector<KernelUse>& uses_;
  const MemoryPlan& plan_;
  size_t calls_ = 0;
  std::unordered_map<const Value*, std::set<size_t>> makers_;
};

}  // namespace

Outline MakeOutline(const ScheduledGraph& scheduled, const MemoryPlan& plan) {
  return Outliner(scheduled, plan).outline;
}

}  // namespace sylvite
