#pragma once

#include <vector>

#include "schedule/families/schedule.h"
#include "schedule/nest.h"

namespace sylvite {

// All that is decided about a kernel before Halide runs, and that its callers must agree on.
// Halide multiplies a constant stride by the lanes of a whole step, even where no tensor is that
// long, and aborts if the product passes 2^31. So a large one reaches the kernel as an argument.
inline bool IsLargeDistance(const Dim& dim) {
  constexpr int64_t kLargest = 1 << 20;
  return dim.constant() && (dim.offset() > kLargest || dim.offset() < -kLargest);
}

struct KernelPlan {
  KernelPlan(Nest nest, Schedule schedule, bool in_place);

  Nest nest;
  Schedule schedule;
  // The position of each access among the call's buffers, or -1 for an Iota.
  std::vector<int> buffers;
  // The distinct Dims that the code needs and that are not constants, or are too large for a
  // vector's offsets.
  std::vector<Dim> arguments;
  // Where each of ScratchSizes starts, and last where they all end.
  std::vector<Dim> scratch_offsets;
};

}  // namespace sylvite
