#include <cmath>

#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Both operands have a rank of at least 2.
const Value* Multiply(Builder& b, const Value* left, const Value* right,
                      const std::string& mismatch) {
  auto batch_of = [](const Value* x) { return Subshape(x->shape(), 0, x->rank() - 2); };
  const Dim m = left->shape()[left->rank() - 2];
  const Dim n = right->shape().back();
  const Dim right_k = right->shape()[right->rank() - 2];
  const Dim k = right_k.constant() ? right_k : left->shape().back();
  left = b.Conform(left, Join({batch_of(left), {m, k}}), mismatch);
  right = b.Conform(right, Join({batch_of(right), {k, n}}), mismatch);
  const Shape batch = b.BroadcastShapes({batch_of(left), batch_of(right)});
  return b.Emit(MatMul{}, {b.BroadcastTo(left, Join({batch, {m, k}})),
                           b.BroadcastTo(right, Join({batch, {k, n}}))});
}

}  // namespace

const Value* MultiplyAnyRanks(Builder& b, const Value* left, const Value* right) {
  const std::string mismatch = std::format("shapes {} and {} cannot be multiplied",
                                           ToString(left->shape()), ToString(right->shape()));
  if (left->rank() == 0 || right->rank() == 0) throw UserError("{}", mismatch);
  // A vector is a row on the left and a column on the right, and the result loses that axis.
  const bool is_row = left->rank() == 1;
  const bool is_column = right->rank() == 1;
  if (is_row) left = b.Emit(Reshape{{1, left->shape()[0]}}, {left});
  if (is_column) right = b.Emit(Reshape{{right->shape()[0], 1}}, {right});
  const Value* product = Multiply(b, left, right, mismatch);
  Shape shape = product->shape();
  if (is_row) shape.erase(shape.end() - 2);
  if (is_column) shape.pop_back();
  return b.Emit(Reshape{shape}, {product});
}

Values ImportGemm(NodeContext& node) {
  Builder& b = node.builder();
  auto operand = [&](size_t index, const std::string& name, bool any_rank) {
    const Value* x = node.input(index);
    if (x->rank() != 2 && !any_rank) {
      throw UserError("{} must be a matrix, but has the shape {}", name, ToString(x->shape()));
    }
    const bool transposes = node.Flag("trans" + name) && x->rank() > 1;
    return transposes ? MoveAxis(b, x, x->rank() - 1, x->rank() - 2) : x;
  };
  // ONNX Runtime takes a vector for a row, and exports rely on that after `squeeze()` of a batch of
  // one.
  if (const Value* a = node.input(0); a->rank() == 1 && node.opset() < 29) {
    node.inputs()[0] = b.Emit(Reshape{{1, a->shape()[0]}}, {a});
  }
  const Value* left = operand(0, "A", /*any_rank=*/node.opset() >= 29);
  const Value* product = MultiplyAnyRanks(b, left, operand(1, "B", /*any_rank=*/false));

  const auto alpha = node.Get<float>("alpha");
  const auto beta = node.Get<float>("beta");
  const bool has_fraction = alpha != std::trunc(alpha) || beta != std::trunc(beta);
  const DType working = IsInteger(left->dtype()) && has_fraction ? DType::kF64 : left->dtype();
  auto scale = [&](const Value* x, float factor) {
    x = Convert(b, x, working);
    return factor == 1 ? x : b.Apply(Fn::kMul, {x, b.Scalar(working, factor)});
  };
  const Value* y = scale(product, alpha);
  const bool broadcasts = node.Flag("broadcast") || node.opset() >= 7;
  if (const Value* c = node.input(2); c != nullptr && beta != 0) {
    c = scale(c, beta);
    c = broadcasts ? BroadcastOnto(b, c, y->shape())
                   : b.Conform(c, y->shape(),
                               std::format("C has the shape {}, not {}, and broadcast is not set",
                                           ToString(c->shape()), ToString(y->shape())));
    y = b.Apply(Fn::kAdd, {y, c});
  }
  return {Convert(b, y, left->dtype())};
}

Values ImportMatMul(NodeContext& node) {
  return {MultiplyAnyRanks(node.builder(), node.input(0), node.input(1))};
}

}  // namespace sylvite
