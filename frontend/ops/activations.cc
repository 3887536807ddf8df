#include <cmath>
#include <numbers>

#include "frontend/ops/importers.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

namespace sylvite {
namespace {

const Value* ApplyWith(Builder& b, Fn fn, const Value* x, double operand) {
  return b.Apply(fn, {x, b.Scalar(x->dtype(), operand)});
}

const Value* HardSigmoid(Builder& b, const Value* x, double alpha, double beta) {
  const Value* line = ApplyWith(b, Fn::kAdd, ApplyWith(b, Fn::kMul, x, alpha), beta);
  return ApplyWith(b, Fn::kMin, ApplyWith(b, Fn::kMax, line, 0), 1);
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

  const Value* step = nullptr;
  if (ReadOneOf(node, "approximate", {"none", "tanh"}) == "none") {
    step = Erf(b, ApplyWith(b, Fn::kMul, x, std::sqrt(0.5)));
  } else {
    const Value* cube = b.Apply(Fn::kMul, {b.Apply(Fn::kMul, {x, x}), x});
    const Value* sum = b.Apply(Fn::kAdd, {x, ApplyWith(b, Fn::kMul, cube, 0.044715)});
    step = Tanh(b, ApplyWith(b, Fn::kMul, sum, std::sqrt(2 / std::numbers::pi)));
  }
  return {b.Apply(Fn::kMul, {ApplyWith(b, Fn::kMul, x, 0.5), ApplyWith(b, Fn::kAdd, step, 1)})};
}

Values ImportHardSigmoid(NodeContext& node) {
  return {HardSigmoid(node.builder(), node.input(0), node.Get<float>("alpha"),
                      node.Get<float>("beta"))};
}

Values ImportHardSwish(NodeContext& node) {
  Builder& b = node.builder();
  return {b.Apply(Fn::kMul, {node.input(0), HardSigmoid(b, node.input(0), 1.0 / 6, 0.5)})};
}

Values ImportLeakyRelu(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  return {b.Apply(Fn::kSelect, {ApplyWith(b, Fn::kLt, x, 0),
                                ApplyWith(b, Fn::kMul, x, node.Get<float>("alpha")), x})};
}

Values ImportRelu(NodeContext& node) {
  return {ApplyWith(node.builder(), Fn::kMax, node.input(0), 0)};
}

}  // namespace sylvite
