#pragma once

// Where a tap of a window reads, for a kernel that supplies the padding itself.

#include <Halide.h>

#include <vector>

#include "schedule/families/sides.h"
#include "schedule/halide/operands.h"

namespace sylvite {

struct TapPlace {
  Halide::Expr is_inside;
  Halide::Expr distance;  // To the nearest element that is.
};

// The position along one side, which may lie outside the input.
Halide::Expr PositionOfTap(const Operands& operands, const Side& side, const Halide::Expr& pixel,
                           const Halide::Expr& tap);

// `pixel` and `tap` have an entry for each side. Padding is met only along the first
// `padded_sides`.
TapPlace LocateTap(const Operands& operands, const std::vector<Side>& sides,
                   const std::vector<Halide::Expr>& pixel, const std::vector<Halide::Expr>& tap,
                   size_t padded_sides);

}  // namespace sylvite
