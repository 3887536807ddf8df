#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

Values ImportEitherSoftmax(NodeContext& node, bool logarithm) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape shape = x->shape();
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  if (node.opset() < 13) {  // The axes from `axis` on count as one.
    const Dim length = Product(Subshape(shape, axis, x->rank()));
    x = b.Emit(Reshape{Join({Subshape(shape, 0, axis), {length}})}, {x});
  }
  if (!logarithm) return {b.Emit(Reshape{shape}, {SoftmaxAlong(b, x, axis)})};
  auto reduce = [&](Fn fn, Formula each) {
    return Formula(b, b.Emit(Reduce{fn, axis}, {each.value()}));
  };
  const Formula shifted = Formula(b, x) - reduce(Fn::kMax, {b, x});
  // The greatest element's 1 stays out of the sum, since it would round away a small remainder.
  const Formula is_greatest = Equal(shifted, 0);
  const Formula others =
      reduce(Fn::kAdd, Select(is_greatest, 0, Formula(b, Exp(b, shifted.value()))));
  const Formula ties = reduce(Fn::kAdd, is_greatest.To(x->dtype())) - 1;
  return {
      b.Emit(Reshape{shape}, {(shifted - Formula(b, Log1p(b, (others + ties).value()))).value()})};
}

}  // namespace

Values ImportLogSoftmax(NodeContext& node) { return ImportEitherSoftmax(node, /*logarithm=*/true); }

Values ImportSoftmax(NodeContext& node) { return ImportEitherSoftmax(node, /*logarithm=*/false); }

}  // namespace sylvite
