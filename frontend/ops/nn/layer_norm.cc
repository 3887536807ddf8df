#include "frontend/ops/nn/layer_norm.h"

#include "frontend/file/element_type.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

Values ImportEither(NodeContext& node, Mean treatment) {
  Builder& b = node.builder();
  const DType stored = Widen(node, 1);
  const DType stash = FromOnnxType(node.Get<int64_t>("stash_type"));
  if (!IsFloat(stash)) throw UserError("stash_type is {}, but must be a float", ToString(stash));
  const Value* x = stash == DType::kF64 ? Convert(b, node.input(0), stash) : node.input(0);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  const Normalized result = Normalize(node, x, axis, treatment, node.input(1), node.input(2));
  Values outputs = {Convert(b, result.y, stored)};
  if (treatment == Mean::kRemoved) outputs.push_back(Convert(b, result.mean, stash));
  outputs.push_back(Convert(b, result.inverse_deviation, stash));
  return outputs;
}

}  // namespace

Normalized Normalize(NodeContext& node, const Value* x, int axis, Mean treatment,
                     const Value* scale, const Value* bias) {
  Builder& b = node.builder();
  const Shape outer = Subshape(x->shape(), 0, axis);
  const Dim length = Product(Subshape(x->shape(), axis, x->rank()));
  auto mean_of = [&](Formula value) {
    return Formula(b, DivideByCount(b, b.Emit(Reduce{Fn::kAdd, axis}, {value.value()}), length));
  };
  Formula rows(b, b.Emit(Reshape{Join({outer, {length}})}, {x}));
  const Value* mean = b.BroadcastTo(rows.Number(0).value(), Join({outer, {1}}));
  if (treatment == Mean::kRemoved) {
    mean = mean_of(rows).value();
    rows = rows - Formula(b, mean);
  }
  const double epsilon = node.Get<float>("epsilon");
  const Formula inverse = 1 / Apply(Fn::kSqrt, {mean_of(rows * rows) + epsilon});
  const Value* y =
      Convert(b, b.Emit(Reshape{x->shape()}, {(rows * inverse).value()}), scale->dtype());
  y = b.Apply(Fn::kMul, {y, BroadcastOnto(b, scale, x->shape())});
  if (bias != nullptr) y = b.Apply(Fn::kAdd, {y, BroadcastOnto(b, bias, x->shape())});
  const Reshape to_statistic{Join({outer, Shape(x->rank() - axis, 1)})};
  return {y, b.Emit(to_statistic, {mean}), b.Emit(to_statistic, {inverse.value()})};
}

Values ImportLayerNormalization(NodeContext& node) { return ImportEither(node, Mean::kRemoved); }
Values ImportRmsNormalization(NodeContext& node) { return ImportEither(node, Mean::kKept); }

}  // namespace sylvite
