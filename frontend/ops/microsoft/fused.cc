// Standard operators with an addition, a transpose or an activation folded in.

#include <algorithm>
#include <numeric>

#include "frontend/faults.h"
#include "frontend/ops/importers.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/float_importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "ir/quote.h"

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

// The optimiser writes all of an activation's parameters, so there are no defaults.
Formula Activate(Formula x, const std::string& name, const std::vector<float>& parameters) {
  Builder& b = x.builder();
  auto parameter = [&](size_t index) -> double {
    if (index >= parameters.size()) {
      throw UserError("the activation {} needs more than {} parameters", name, parameters.size());
    }
    return parameters[index];
  };
  auto call = [&](auto function, Formula operand) {
    return Formula(b, function(b, operand.value()));
  };
  auto softplus = [&](Formula y) { return call(Softplus, y); };
  auto elu = [&] { return Select(x < 0, (call(Exp, x) - 1) * parameter(0), x); };
  auto ramp = [&](double slope, double offset) {
    return AtMost(AtLeast(x * slope + offset, 0), 1);
  };
  if (name.empty()) return x;
  if (name == "Clip") return AtMost(AtLeast(x, parameter(0)), parameter(1));
  if (name == "Elu") return elu();
  if (name == "HardSigmoid") return ramp(parameter(0), parameter(1));
  if (name == "HardSwish") return x * ramp(1.0 / 6, 0.5);
  if (name == "LeakyRelu") return Select(x < 0, x * parameter(0), x);
  if (name == "ParametricSoftplus") return softplus(x * parameter(1)) * parameter(0);
  if (name == "Relu") return AtLeast(x, 0);
  if (name == "ScaledTanh") return call(Tanh, x * parameter(1)) * parameter(0);
  if (name == "Selu") return elu() * parameter(1);
  if (name == "Sigmoid") return call(Sigmoid, x);
  if (name == "Softplus") return softplus(x);
  if (name == "Softsign") return x / (Magnitude(x) + 1);
  if (name == "Tanh") return call(Tanh, x);
  if (name == "ThresholdedRelu") return Select(parameter(0) < x, x, 0);
  throw Unsupported("the activation {} is not supported", Quote(name));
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
