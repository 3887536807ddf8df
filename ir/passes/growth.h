#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// The nodes by which a value changes only at the end of one axis, so that one buffer could hold it
// throughout. Each is a Concat onto it, a Slice of its start, a Reshape that respells its length,
// or an If or a Loop that does the same to it inside.
struct Growth {
  struct Step {
    Node* node;
    size_t result;              // Which of the node's results the value becomes.
    std::vector<Growth> inner;  // For each of the node's regions.
  };

  const Value* start;
  std::vector<Step> steps;  // In order.

  // Visits each step, and then those within it.
  void ForEachStep(const auto& visit) const {
    for (const Step& step : steps) {
      visit(step);
      for (const Growth& each : step.inner) each.ForEachStep(visit);
    }
  }
  bool Appends() const;
  bool Shortens() const;
  // The axis, if every step keeps to one and at least one step changes it.
  std::optional<int64_t> Axis() const;
};

// Follows `end` back through the region, as far as such nodes go.
Growth TraceGrowth(Region& region, const Value* end);

// After a Slice, a Concat overwrites what earlier values hold. This copies out the slices of those
// that other nodes read, or else changes nothing and gives false, if it cannot do so in time.
bool CopyOutWhatIsOverwritten(Region& body, const Growth& growth);

// How many extents of the values are this one.
int64_t CountExtents(const std::vector<std::unique_ptr<Value>>& values, const Dim& extent);

// Whether the Loop's own count of trips gives the extent, and so no tensor defines it.
bool FollowsTrips(const Node& loop, size_t carried, int64_t axis);

}  // namespace sylvite
