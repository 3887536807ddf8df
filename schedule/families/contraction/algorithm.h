#pragma once

#include <Halide.h>

#include "schedule/families/contraction/family.h"
#include "schedule/halide/operands.h"

namespace sylvite {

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

ContractionAlgorithm DefineContraction(const Operands& operands, const Contraction& contraction);

}  // namespace sylvite
