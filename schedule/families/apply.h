#pragma once

// Applies each family's schedule to its algorithm. Nothing here defines a Func.

#include <Halide.h>

#include <optional>
#include <string>
#include <vector>

#include "schedule/families/algorithms.h"
#include "schedule/families/schedule.h"

namespace sylvite {

// How a kernel walks the panels of its right operand, for prefetching.
struct PanelStream {
  std::string operand;
  std::string panel_loop;
  std::string tile_loop;  // Within that. Each of its trips reads the same panel.
  int panel_bytes;        // From the start of one to the next.
  int step_bytes;         // What one trip of the innermost loop reads.
  // If the operand is not packed, the bytes from one row of a panel to the next.
  Halide::Expr row_stride;
};

// A stage whose values are used only where `flag` is not zero. The flag is stored as one element.
struct RareStage {
  Halide::Func stage, flag;
};

struct Scheduled {
  Halide::Func result;
  std::vector<Halide::Var> outer_loops;  // One for each of OuterLoops.
  std::vector<Halide::Func> scratch;     // One for each of ScratchSizes.
  std::optional<PanelStream> panels;
  std::optional<RareStage> rare;
};

Scheduled Apply(const PointwiseSchedule& schedule, Halide::Func result, const Operands& operands);
Scheduled Apply(const RowsSchedule& schedule, RowsAlgorithm algorithm, const Operands& operands);
Scheduled Apply(const ContractionSchedule& schedule, ContractionAlgorithm algorithm,
                const Operands& operands);
Scheduled Apply(const WinogradSchedule& schedule, WinogradAlgorithm algorithm,
                const Operands& operands);
Scheduled Apply(const StencilSchedule& schedule, StencilAlgorithm algorithm,
                const Operands& operands);

}  // namespace sylvite
