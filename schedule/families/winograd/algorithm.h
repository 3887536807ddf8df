#pragma once

#include <Halide.h>

#include <optional>

#include "schedule/families/stretches.h"
#include "schedule/families/winograd/family.h"
#include "schedule/halide/operands.h"

namespace sylvite {

// The stages in order. Each is over (channel, tile, across, down, [panel,] image), where the tiles
// of an image are numbered by rows, and are defined beyond the last. From `sum` on, the channel is
// the one within its panel.
struct WinogradAlgorithm {
  Halide::Var tile{"tile"}, across{"across"}, down{"down"}, panel{"panel"};
  Halide::Func half_inputs{"half_inputs"}, inputs{"inputs"};
  Halide::Func sum{"sum"}, sums{"sums"};
  Halide::Func half_outputs{"half_outputs"}, outputs{"outputs"};
  Halide::Func result;
  Halide::RDom terms;
  std::optional<Stretches> stretches;  // If there are several, `sum` and `terms` are those of one.

  // The test of each tile, for winograd::IsLevel. Peaks are over (x, y, image) of the padded image,
  // and `lane_peaks` has a lane before those. `is_level` is over (tile, image).
  Halide::Func lane_peaks{"lane_peaks"}, peaks{"peaks"};
  Halide::RDom channel_blocks, lanes;
  Halide::Func is_level{"is_level"};
  // The direct sum, over (channel, across, down, tile, panel, image). Only a tile that is not level
  // `chooses_direct`.
  Halide::Func chooses_direct{"chooses_direct"}, direct{"direct"};
  Halide::RDom taps;
};
inline constexpr int kPeakLanes = 16;
WinogradAlgorithm DefineWinograd(const Operands& operands, const WinogradTiles& tiles);

}  // namespace sylvite
