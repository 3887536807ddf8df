#include "frontend/ops/importers.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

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
  const Value* shifted = b.Apply(Fn::kSub, {x, b.Emit(Reduce{Fn::kMax, axis}, {x})});
  const Value* sum = b.Emit(Reduce{Fn::kAdd, axis}, {Exp(b, shifted)});
  return {b.Emit(Reshape{shape}, {b.Apply(Fn::kSub, {shifted, Log(b, sum)})})};
}

}  // namespace

Values ImportLogSoftmax(NodeContext& node) { return ImportEitherSoftmax(node, /*logarithm=*/true); }

Values ImportSoftmax(NodeContext& node) { return ImportEitherSoftmax(node, /*logarithm=*/false); }

}  // namespace sylvite
