#pragma once

#include <Halide.h>
#include <vector>

#include "schedule/families/rows/family.h"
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

}  // namespace sylvite
