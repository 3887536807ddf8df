#pragma once

#include <vector>

#include "schedule/nest.h"
#include "schedule/schedules/schedule.h"

namespace sylvite {

// All that is decided about a kernel before Halide runs, and that its callers must agree on.
struct KernelPlan {
  KernelPlan(Nest nest, Schedule schedule, bool in_place);

  Nest nest;
  Schedule schedule;
  // The position of each access among the call's buffers, or -1 for an Iota.
  std::vector<int> buffers;
  // The distinct Dims that the code needs and that are not constants.
  std::vector<Dim> arguments;
  // Where each of ScratchSizes starts, and last where they all end.
  std::vector<Dim> scratch_offsets;
};

}  // namespace sylvite
