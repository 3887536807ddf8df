#include "schedule/families/stencil/algorithm.h"
#include "schedule/halide/scalar.h"

namespace sylvite {
namespace {

using Halide::Expr;

class Folding {
 public:
  Folding(const Operands& operands, const Stencil& stencil)
      : operands_(operands), stencil_(stencil) {}

  Halide::RDom Taps() const {
    Halide::Region bounds;
    for (const Side& side : stencil_.sides) bounds.emplace_back(0, operands_.ExprOf(side.taps));
    return {bounds, "taps"};
  }

  // Whether padding can be met along the first side only.
  Expr IsInnerRow() const {
    Expr inner = Halide::Internal::const_true();
    for (int i = 1; i < std::ssize(stencil_.sides); ++i) {
      const Side& side = stencil_.sides[i];
      inner = inner && Position(i, 0) >= 0 &&
              Position(i, operands_.ExprOf(side.taps) - 1) < operands_.ExprOf(side.input_extent);
    }
    return inner;
  }

  // `so_far` with one more tap, which may meet padding along the first `padded_sides`.
  Expr Fold(const Expr& so_far, const Halide::RDom& taps, int padded_sides) const {
    Expr inside = Halide::Internal::const_true();
    Expr input_distance = Distance(stencil_.input);
    Expr tap_distance = 0;
    for (int i = 0; i < taps.dimensions(); ++i) {
      const Side& side = stencil_.sides[i];
      const Expr position = Position(i, taps[i]);
      Expr nearest = position;
      if (side.pads_before && i < padded_sides) {
        inside = inside && position >= 0;
        nearest = Halide::max(nearest, 0);
      }
      if (side.pads_after && i < padded_sides) {
        inside = inside && position < operands_.ExprOf(side.input_extent);
        nearest = Halide::min(nearest, operands_.ExprOf(side.input_extent) - 1);
      }
      input_distance += nearest * operands_.DistanceOf(side.input_stride);
      tap_distance += taps[i] * operands_.DistanceOf(side.weight_stride);
    }
    if (stencil_.weights < 0) {
      const Expr element = ToStorage(operands_.Load(stencil_.input, input_distance));
      return operands_.Apply(stencil_.combine, stencil_.folded->dtype(), {so_far, Halide::select(inside, element, Start())});
    }
    return operands_.MultiplyAdd(
        operands_.LoadOr(stencil_.input, input_distance, inside, stencil_.padding),
        operands_.Load(stencil_.weights, Distance(stencil_.weights) + tap_distance), so_far, stencil_.folded->dtype());
  }

  Expr Start() const {
    return ToStorage(ScalarExpr(Identity(stencil_.combine, stencil_.folded->dtype())));
  }

 private:
  Expr Distance(int access) const {
    return operands_.Distance(access, operands_.nest().axes, operands_.coordinates());
  }

  Expr Position(int i, const Expr& tap) const {
    const Side& side = stencil_.sides[i];
    Expr pixel = operands_.vars()[i + 1];
    if (const Dim& pixels = operands_.nest().axes[i + 1].extent; !pixels.constant()) {
      pixel = Halide::min(pixel, operands_.ExprOf(pixels) - 1);
    }
    return pixel * operands_.DistanceOf(side.stride) + tap * operands_.DistanceOf(side.dilation) -
           operands_.DistanceOf(side.before);
  }

  const Operands& operands_;
  const Stencil& stencil_;
};

}  // namespace

StencilAlgorithm DefineStencil(const Operands& operands, const Stencil& stencil) {
  const Folding window(operands, stencil);
  const std::vector<Halide::Var>& vars = operands.vars();
  StencilAlgorithm a = {.folded = Halide::Func("folded"), .taps = {window.Taps()}};
  a.folded(vars) = window.Start();
  if (stencil.split_borders) {
    a.taps.push_back(window.Taps());
    a.taps[0].where(window.IsInnerRow());
    a.taps[1].where(!window.IsInnerRow());
    a.folded(vars) = window.Fold(a.folded(vars), a.taps[0], /*padded_sides=*/1);
  }
  a.folded(vars) = window.Fold(a.folded(vars), a.taps.back(), a.taps.back().dimensions());
  a.result =
      operands.Result({{stencil.folded, FromStorage(a.folded(vars), stencil.folded->dtype())}});
  return a;
}

}  // namespace sylvite
