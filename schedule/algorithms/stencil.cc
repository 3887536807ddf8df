#include "schedule/algorithms/algorithms.h"
#include "schedule/algorithms/scalar.h"

namespace sylvite {

using Halide::Expr;

StencilAlgorithm DefineStencil(const Operands& operands, const Stencil& stencil) {
  const std::vector<Halide::Var>& vars = operands.vars();
  auto distance = [&](int access) {
    return operands.Distance(access, operands.nest().axes, operands.coordinates());
  };
  Halide::Region bounds;
  for (const Side& side : stencil.sides) bounds.emplace_back(0, operands.ExprOf(side.taps));
  const Halide::RDom taps(bounds, "taps");

  Expr inside = Halide::Internal::const_true();
  Expr input_distance = distance(stencil.input);
  Expr tap_distance = 0;
  for (int i = 0; i < taps.dimensions(); ++i) {
    const Side& side = stencil.sides[i];
    Expr pixel = vars[i + 1];
    if (const Dim& pixels = operands.nest().axes[i + 1].extent; !pixels.constant()) {
      pixel = Halide::min(pixel, operands.ExprOf(pixels) - 1);
    }
    const Expr position = pixel * static_cast<int>(side.stride) +
                          taps[i] * static_cast<int>(side.dilation) - operands.ExprOf(side.before);
    Expr nearest = position;
    if (side.pads_before) {
      inside = inside && position >= 0;
      nearest = Halide::max(nearest, 0);
    }
    if (side.pads_after) {
      inside = inside && position < operands.ExprOf(side.input_extent);
      nearest = Halide::min(nearest, operands.ExprOf(side.input_extent) - 1);
    }
    input_distance += nearest * operands.ExprOf(side.input_stride);
    tap_distance += taps[i] * operands.ExprOf(side.weight_stride);
  }

  const DType dtype = stencil.folded->dtype();
  const Expr identity = ToStorage(ScalarExpr(Identity(stencil.combine, dtype)));
  const Expr element =
      Halide::select(inside, ToStorage(operands.Load(stencil.input, input_distance)), identity);
  const Halide::Func folded("folded");
  folded(vars) = identity;
  if (stencil.weights < 0) {
    folded(vars) = ApplyFn(stencil.combine, {folded(vars), element});
  } else {
    const Expr weight = operands.Load(stencil.weights, distance(stencil.weights) + tap_distance);
    folded(vars) = operands.MultiplyAdd(element, weight, folded(vars));
  }
  return {operands.Result({{stencil.folded, FromStorage(folded(vars), dtype)}}), folded, taps};
}

}  // namespace sylvite
