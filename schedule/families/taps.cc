#include "schedule/families/taps.h"

namespace sylvite {

using Halide::Expr;

Expr PositionOfTap(const Operands& operands, const Side& side, const Expr& pixel, const Expr& tap) {
  return pixel * operands.DistanceOf(side.stride) + tap * operands.DistanceOf(side.dilation) -
         operands.DistanceOf(side.before);
}

TapPlace LocateTap(const Operands& operands, const std::vector<Side>& sides,
                   const std::vector<Expr>& pixel, const std::vector<Expr>& tap,
                   size_t padded_sides) {
  TapPlace place = {Halide::Internal::const_true(), 0};
  for (size_t i = 0; i < sides.size(); ++i) {
    const Side& side = sides[i];
    const Expr position = PositionOfTap(operands, side, pixel[i], tap[i]);
    Expr nearest = position;
    if (i >= padded_sides)
      nearest = Halide::unsafe_promise_clamped(position, 0, operands.ExprOf(side.input_extent) - 1);
    if (side.pads_before && i < padded_sides) {
      place.is_inside = place.is_inside && position >= 0;
      nearest = Halide::max(nearest, 0);
    }
    if (side.pads_after && i < padded_sides) {
      place.is_inside = place.is_inside && position < operands.ExprOf(side.input_extent);
      nearest = Halide::min(nearest, operands.ExprOf(side.input_extent) - 1);
    }
    place.distance += nearest * operands.DistanceOf(side.input_stride);
  }
  return place;
}

}  // namespace sylvite
