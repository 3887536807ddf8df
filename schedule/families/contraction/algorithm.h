#pragma once

#include <Halide.h>

#include <vector>

#include "schedule/families/contraction/family.h"
#include "schedule/families/stretches.h"
#include "schedule/halide/operands.h"

namespace sylvite {

struct ContractionAlgorithm {
  Halide::Func result;
  // Over (column within the panel, row, panel, batches...). It is defined beyond the last column,
  // and beyond the last row where a tile may pass it, so that every tile is whole.
  Halide::Func sum;
  // The right operand, over (column within the panel, terms..., panel, batches...).
  Halide::Func panel;
  Halide::Var panel_index;
  Halide::RDom terms;
  Stretches stretches;  // If there are several, `sum` and `terms` are those of one.
  // For a Dot of two rows by two columns, this adds the terms up, and `sum` only reads it. It is
  // over the column and the row within a square, and then over `sum`'s axes, counted in squares.
  Halide::Func squares;
};

ContractionAlgorithm DefineContraction(const Operands& operands, const Contraction& contraction);

// A sum in lanes, for one step of `Contraction::lanes` columns. Each Func is over (an index within
// the step, row, step, batches...).
struct LanesAlgorithm {
  Halide::Func result;
  // The first has the kReduceLanes partial sums of each column side by side. Each of the others
  // adds the neighbours of the one before, so the last has one for each column.
  std::vector<Halide::Func> levels;
  Halide::Var step;
  Halide::RDom blocks, rest;  // The updates of the first and of the last. There may be no `rest`.
};

LanesAlgorithm DefineSumInLanes(const Operands& operands, const Contraction& contraction);

}  // namespace sylvite
