#include "driver/execute/profile.h"

#include <algorithm>
#include <utility>

namespace sylvite {
namespace {

class Marker {
 public:
  explicit Marker(const std::vector<KernelUse>& uses) : uses_(uses) {}

  void Visit(Region& region) {
    for (std::unique_ptr<Node>& node : std::exchange(region.nodes, {})) {
      if (const auto* call = node->As<Call>()) {
        const KernelUse& use = uses_.at(calls_++);
        Mark(region,
             {use.schedule, ToString(call->result), use.origins, use.id, use.neighbours,
              use.bytes.constant()},
             use.multiply_adds);
      } else if (const auto* routine = node->As<Routine>()) {
        Mark(region, {routine->name, ToString(routine->results[0]), {node->origin}}, 0);
      }
      for (Region& inner : node->regions) Visit(inner);
      region.nodes.push_back(std::move(node));
    }
  }

  std::vector<Step> steps;

 private:
  void Mark(Region& region, Step step, const Dim& multiply_adds) {
    region.Append(Routine{"SylviteMark", {std::ssize(steps), multiply_adds}, {}}, {});
    steps.push_back(std::move(step));
  }

  const std::vector<KernelUse>& uses_;
  size_t calls_ = 0;
};

}  // namespace

std::vector<Step> MarkSteps(ScheduledGraph& scheduled) {
  Marker marker(scheduled.uses);
  marker.Visit(scheduled.graph.body);
  return std::move(marker.steps);
}

ScheduleEntry EntryFor(const Step& step, int64_t order) {
  return {.schedule = step.method,
          .comment = step.result + (step.origins.empty() ? "" : " of " + step.origins.front()),
          .order = order};
}

}  // namespace sylvite
