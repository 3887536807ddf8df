#include <cmath>
#include <numbers>

#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/named_activations.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

namespace sylvite {
namespace {

const Value* ApplyWith(Builder& b, Fn fn, const Value* x, double operand) {
  return b.Apply(fn, {x, b.Scalar(x->dtype(), operand)});
}

}  // namespace

Values ImportClip(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  auto bound = [&](Fn fn, const std::string& name, size_t index) {
    if (auto attribute = node.Find<float>(name)) x = ApplyWith(b, fn, x, *attribute);
    if (const Value* input = node.input(index)) x = b.Apply(fn, {x, AsScalar(b, input, name)});
  };
  bound(Fn::kMax, "min", 1);
  bound(Fn::kMin, "max", 2);
  return {x};
}

Values ImportGelu(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);

  if (ReadOneOf(node, "approximate", {"none", "tanh"}) == "none") {
    const Value* step = Erf(b, ApplyWith(b, Fn::kMul, x, std::sqrt(0.5)));
    return {b.Apply(Fn::kMul, {ApplyWith(b, Fn::kMul, x, 0.5), ApplyWith(b, Fn::kAdd, step, 1)})};
  }
  const Value* cube = b.Apply(Fn::kMul, {b.Apply(Fn::kMul, {x, x}), x});
  const Value* sum = b.Apply(Fn::kAdd, {x, ApplyWith(b, Fn::kMul, cube, 0.044715)});
  // This is (1 + tanh(u)) / 2, without the sum that cancels where u is far below zero.
  const Value* step = Sigmoid(b, ApplyWith(b, Fn::kMul, sum, 2 * std::sqrt(2 / std::numbers::pi)));
  return {b.Apply(Fn::kMul, {x, step})};
}

Values ImportHardSigmoid(NodeContext& node) {
  return ImportActivation(node, "HardSigmoid", {node.Get<float>("alpha"), node.Get<float>("beta")});
}

Values ImportHardSwish(NodeContext& node) { return ImportActivation(node, "HardSwish"); }

Values ImportLeakyRelu(NodeContext& node) {
  return ImportActivation(node, "LeakyRelu", {node.Get<float>("alpha")});
}

Values ImportRelu(NodeContext& node) {
  return {ApplyWith(node.builder(), Fn::kMax, node.input(0), 0)};
}

}  // namespace sylvite
