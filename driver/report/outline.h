#pragma once

// A planned model in plain numbers, for people to look at.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/passes/remarks.h"

namespace sylvite {

struct MemoryPlan;
struct ScheduledGraph;

// Each figure is the most that it can be, or nothing if the inputs' values decide it.
struct Outline {
  // A kernel or a routine.
  struct Step {
    std::string family;
    std::string method;  // The schedule, or the routine's name.
    std::string result;
    std::vector<std::string> origins;
    std::set<size_t> sources;  // The earlier steps whose results it reads.
    std::optional<int64_t> launches;
    std::optional<int64_t> multiply_adds;  // Of one launch.
    int64_t weight_bytes;
  };

  // The time that a tensor spends at one place in the workspace.
  struct Stay {
    std::string origin, type;
    int64_t offset, bytes;
    size_t first_step, last_step;
  };

  std::map<std::string, int64_t> dimensions;  // The values that the figures are for.
  std::vector<Step> steps;
  std::vector<Stay> stays;
  int64_t tensor_bytes = 0;
  int64_t scratch_bytes = 0;
  Remarks remarks;
};

// Each dynamic dimension is taken at its bound, or at a middling size if it has none.
Outline MakeOutline(const ScheduledGraph& scheduled, const MemoryPlan& plan);

}  // namespace sylvite
