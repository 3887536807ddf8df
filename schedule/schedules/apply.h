#pragma once

// Applies each family's schedule to its algorithm. Nothing here defines a Func.

#include <Halide.h>

#include <vector>

#include "schedule/algorithms/algorithms.h"
#include "schedule/schedules/schedule.h"

namespace sylvite {

struct Scheduled {
  Halide::Func result;
  std::vector<Halide::Var> outer_loops;  // One for each of OuterLoops.
  std::vector<Halide::Func> scratch;     // One for each of ScratchSizes.
};

Scheduled Apply(const PointwiseSchedule& schedule, Halide::Func result, const Operands& operands);
Scheduled Apply(const RowsSchedule& schedule, RowsAlgorithm algorithm, const Operands& operands);
Scheduled Apply(const ContractionSchedule& schedule, ContractionAlgorithm algorithm,
                const Operands& operands);
Scheduled Apply(const StencilSchedule& schedule, StencilAlgorithm algorithm,
                const Operands& operands);

}  // namespace sylvite
