// The relatives of Relu. Their function bodies in the standard cancel near zero, or overflow.

#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/named_activations.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

Formula Of(const Value* (*function)(Builder&, const Value*), Formula x) {
  return {x.builder(), function(x.builder(), x.value())};
}

// tanh(log(1 + e)) is a ratio of polynomials in e, and is 1 from exp(20) on.
Formula TanhOfSoftplus(Formula x) {
  const Formula e = Of(Exp, AtMost(x, 20));
  const Formula square_less_one = e * (e + 2);
  return square_less_one / (square_less_one + 2);
}

}  // namespace

Values ImportCelu(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  const double alpha = node.Get<float>("alpha");
  const Formula scaled = x / alpha;
  const Formula curve = alpha < 0 ? -Of(ExpMinusOneBelowZero, -scaled) * Of(Exp, scaled)
                                  : Of(ExpMinusOneBelowZero, scaled);
  return {Select(x < 0, curve * alpha, x).value()};
}

Values ImportElu(NodeContext& node) {
  return ImportActivation(node, "Elu", {node.Get<float>("alpha")});
}

Values ImportMish(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  return {(x * TanhOfSoftplus(x)).value()};
}

// Before opset 18, Mish is exported as Softplus, Tanh and Mul.
Values ImportTanh(NodeContext& node) {
  Builder& b = node.builder();
  const Value* y = node.input(0);
  if (Is(y, Fn::kAdd) && Is(y->operand(), Fn::kMax)) {
    // The builder shares equal nodes, so it gives `y` again if that is what `y` is.
    const Value* x = y->operand()->operand();
    if (Softplus(b, x) == y) return {TanhOfSoftplus({b, x}).value()};
  }
  return {Tanh(b, y)};
}

Values ImportPRelu(NodeContext& node) {
  Builder& b = node.builder();
  const Formula x(b, node.input(0));
  const Shape& shape = x.value()->shape();
  const Value* slope = node.input(1);
  if (slope->type.count() == 1) {
    slope = b.Emit(Reshape{}, {slope});
  } else if (node.opset() < 7 && slope->rank() == 1 && shape.size() > 2) {  // One per channel.
    slope = b.Emit(Reshape{Join({slope->shape(), Shape(shape.size() - 2, 1)})}, {slope});
  }
  return {Select(x < 0, x * Formula(b, BroadcastOnto(b, slope, shape)), x).value()};
}

Values ImportSelu(NodeContext& node) {
  return ImportActivation(node, "Selu", {node.Get<float>("alpha"), node.Get<float>("gamma")});
}

Values ImportShrink(NodeContext& node) {
  const DType dtype = node.input(0)->dtype();
  const Formula x = Formula(node.builder(), node.input(0)).To(IsFloat(dtype) ? dtype : DType::kF64);
  const double bias = node.Get<float>("bias");
  const double lambda = node.Get<float>("lambd");
  return {Select(x < -lambda, x + bias, Select(lambda < x, x - bias, 0)).To(dtype).value()};
}

Values ImportSoftsign(NodeContext& node) { return ImportActivation(node, "Softsign"); }

Values ImportSwish(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  return {(x * Of(Sigmoid, x * double{node.Get<float>("alpha")})).value()};
}

Values ImportThresholdedRelu(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  return {Select(double{node.Get<float>("alpha")} < x, x, 0).value()};
}

}  // namespace sylvite
