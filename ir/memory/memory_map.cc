#include "ir/memory/memory_map.h"

#include <map>

#include "ir/memory/lifetimes.h"

namespace sylvite {

MemoryMap MapMemory(const Graph& graph, const MemoryPlan& plan) {
  const Lifetimes lifetimes = FindLifetimes(graph, plan.most_spare_bytes);
  MemoryMap map;
  std::vector<LiveRange> times;
  for (const auto& [time, node] :
       std::map(lifetimes.node_ending_at.begin(), lifetimes.node_ending_at.end())) {
    if (node->As<Call>() == nullptr && node->As<Routine>() == nullptr) continue;
    map.steps.push_back(node);
    times.emplace_back().Add(time, time);
  }

  // A Loop's parameters have no node of their own.
  std::map<size_t, const Node*> loops;
  for (const Crossing& crossing : lifetimes.crossings) {
    for (const auto& [source, to] : crossing.arrivals) loops[to] = crossing.node;
  }

  for (size_t i = 0; i < lifetimes.buffers.size(); ++i) {
    const Buffer& buffer = lifetimes.buffers[i];
    const Place& place = plan.places.at(buffer.value);
    if (place.kind != Place::kWorkspace &&
        (place.kind != Place::kOutput || graph.outputs[place.index].shape)) {
      continue;
    }
    const Node* node = buffer.value->producer != nullptr ? buffer.value->producer : loops.at(i);
    bool was_live = false;
    for (size_t step = 0; step < times.size(); ++step) {
      const bool is_live = buffer.live.Overlaps(times[step]);
      if (is_live && !was_live) {
        map.tenants.push_back(
            {node->origin, buffer.value->type, place.offset, buffer.room.value(), step, step});
      }
      if (is_live) map.tenants.back().last_step = step;
      was_live = is_live;
    }
  }
  return map;
}

}  // namespace sylvite
