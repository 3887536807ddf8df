#pragma once

#include <Halide.h>

#include <optional>
#include <string>
#include <vector>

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

// An operand that is read just once, and so is fetched a fixed distance ahead of each load.
struct ReadAhead {
  std::string operand;
  Halide::Expr elements;
};

// A stage whose values are used only where `flag` is not zero. The flag is stored as one element.
struct RareStage {
  Halide::Func stage, flag;
};

// A Halide pipeline with its schedule.
struct Scheduled {
  Halide::Func result;
  std::vector<Halide::Var> outer_loops;  // As the Footprint lists them.
  std::vector<Halide::Func> scratch;     // Likewise.
  std::optional<PanelStream> panels;
  std::optional<RareStage> rare;
  std::optional<ReadAhead> read_ahead;
  std::optional<Halide::Var> task_loop;  // If not the one of `outer_loops` that the schedule names.
  Halide::Expr condition;                // Undefined for the last of a kernel's pipelines.
};

}  // namespace sylvite
