#pragma once

// What each family of kernels computes. An algorithm defines Funcs, and so fixes the order of
// every sum as ir/ops.h states it. It makes no scheduling call. That of a pointwise kernel is just
// Operands::Result.

#include <Halide.h>

#include <vector>

#include "schedule/halide/operands.h"

namespace sylvite {

struct RowsAlgorithm {
  // One Reduce. Along the last axis, `partials` and `quarters` are over (lane, outer axes...), and
  // `total` adds what is left of the row; they are undefined if the row is too short for them.
  struct Fold {
    Halide::Func partials, quarters, total;
    std::vector<Halide::RDom> blocks;  // For each update of `partials`.
    Halide::RDom rest;
  };
  Halide::Func result;
  std::vector<Fold> folds;
  std::vector<Halide::Func> kept;     // One for each of Rows::kept, over all axes.
  std::vector<Halide::Func> per_row;  // Over all axes but the reduced one, as each `total` is.
};

RowsAlgorithm DefineRows(const Operands& operands, const Rows& rows);

struct ContractionAlgorithm {
  Halide::Func result;
  // Over (column within the panel, row, panel, batches...). It is defined beyond the last column,
  // and beyond the last row where their number is not static, so that every tile is whole.
  Halide::Func sum;
  // The right operand, over (column within the panel, terms..., panel, batches...).
  Halide::Func panel;
  Halide::Var panel_index;
  Halide::RDom terms;
};

// `panel_width` is how the columns are grouped, which for packed weights is their layout.
ContractionAlgorithm DefineContraction(const Operands& operands, const Contraction& contraction,
                                       int panel_width);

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
WinogradAlgorithm DefineWinograd(const Operands& operands, const WinogradTiles& tiles,
                                 int panel_width);

struct StencilAlgorithm {
  Halide::Func result;
  // Over the nest's axes, and defined beyond the end of a spatial one that is not static.
  Halide::Func folded;
  std::vector<Halide::RDom> taps;  // For each of its updates. A pixel takes part in one of them.
};

StencilAlgorithm DefineStencil(const Operands& operands, const Stencil& stencil,
                               bool split_borders);

}  // namespace sylvite
