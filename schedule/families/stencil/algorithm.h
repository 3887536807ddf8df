#pragma once

#include <Halide.h>
#include <vector>

#include "schedule/families/stencil/family.h"
#include "schedule/halide/operands.h"

namespace sylvite {

struct StencilAlgorithm {
  Halide::Func result;
  // Over the nest's axes, and defined beyond the end of a row.
  Halide::Func folded;
  std::vector<Halide::RDom> taps;  // For each of its updates. A pixel takes part in one of them.
};

StencilAlgorithm DefineStencil(const Operands& operands, const Stencil& stencil);

}  // namespace sylvite
