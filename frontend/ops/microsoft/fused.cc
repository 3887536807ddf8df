// Standard operators with an addition, a transpose or an activation folded in.

#include <algorithm>
#include <numeric>

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "support/error.h"

#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/named_activations.h"

namespace sylvite::microsoft {
namespace {

Values ImportGeluWithBias(NodeContext& node, const std::string& approximate) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  const Value* x = node.input(0);
  if (const Value* bias = node.input(1)) {
    RequireRank(x, 1, "the input");
    x = b.Apply(Fn::kAdd, {x, WithShape(b, bias, {x->shape().back()}, "the bias")});
  }
  return ConvertEach(b, {Delegate(node, sylvite::ImportGelu, {x}, {{"approximate", approximate}})},
                     stored);
}

}  // namespace

Values ImportBiasGelu(NodeContext& node) { return ImportGeluWithBias(node, "none"); }

Values ImportFastGelu(NodeContext& node) { return ImportGeluWithBias(node, "tanh"); }

Values ImportGelu(NodeContext& node) { return ImportGeluWithBias(node, "none"); }

Values ImportQuickGelu(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  const Formula x(b, node.input(0));
  const Formula gate(b, Sigmoid(b, (x * double{node.Get<float>("alpha")}).value()));
  return ConvertEach(b, {(x * gate).value()}, stored);
}

Values ImportFusedConv(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  const Value* y = ImportConv(node)[0];
  if (const Value* z = node.input(3)) y = b.Apply(Fn::kAdd, {y, WithShape(b, z, y->shape(), "Z")});
  const Formula result =
      Activate({b, y}, node.Find<std::string>("activation").value_or(""),
               node.Find<std::vector<float>>("activation_params").value_or(std::vector<float>()));
  return ConvertEach(b, {result.value()}, stored);
}

Values ImportFusedGemm(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  const Value* y = Delegate(node, ImportGemm, node.inputs(),
                            {{"alpha", node.Get<float>("alpha")},
                             {"beta", node.Get<float>("beta")},
                             {"transA", node.Get<int64_t>("transA")},
                             {"transB", node.Get<int64_t>("transB")}});
  std::vector<float> parameters;
  const auto alpha = node.Find<float>("activation_alpha");
  const auto beta = node.Find<float>("activation_beta");
  const auto gamma = node.Find<float>("activation_gamma");
  const std::string name = node.Find<std::string>("activation").value_or("");
  const auto second = name == "Selu" ? gamma : beta;
  if (alpha) parameters.push_back(*alpha);
  if (alpha && second) parameters.push_back(*second);
  return ConvertEach(b, {Activate({b, y}, name, parameters).value()}, stored);
}

Values ImportFusedMatMul(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  auto operand = [&](size_t index, const std::string& name) {
    const Value* x = node.input(index);
    Ints order(x->rank());
    std::iota(order.begin(), order.end(), 0);
    if (node.Flag("transBatch" + name)) {  // The first axis is that of the rows.
      RequireRank(x, 3, name);
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    }
    if (node.Flag("trans" + name) && x->rank() >= 2) std::swap(order.end()[-2], order.end()[-1]);
    return b.Emit(Transpose{order}, {x});
  };
  const Formula product(b, Delegate(node, ImportMatMul, {operand(0, "A"), operand(1, "B")}));
  const double alpha = node.Get<float>("alpha");
  return ConvertEach(b, {(alpha == 1 ? product : product * alpha).value()}, stored);
}

}  // namespace sylvite::microsoft
