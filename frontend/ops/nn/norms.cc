// Operators that sum powers or exponentials of their elements.

#include <limits>

#include "frontend/faults.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "frontend/ops/tensor/reduce.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Each channel of the window adds to the code.
constexpr int64_t kWidestLrn = 1024;

Formula AsFloat(Formula x) { return IsFloat(x.dtype()) ? x : x.To(DType::kF64); }
Formula AbsOf(Formula x) { return {x.builder(), Abs(x.builder(), x.value())}; }
Formula LogOf(Formula x) { return {x.builder(), Log(x.builder(), x.value())}; }

// For an x that is not negative.
Formula Power(Formula x, double power) {
  if (power == 1) return x;
  if (power == 2) return x * x;
  if (power == 0.5) return SquareRoot(x);
  if (power == 0.75) return SquareRoot(x) * SquareRoot(SquareRoot(x));
  return {x.builder(), Pow(x.builder(), x.value(), x.Number(power).value())};
}

// The norm of the elements that `sum` adds up. The first pooling operators have a float p.
Formula Norm(NodeContext& node, bool has_float_p, const std::function<Formula(Formula)>& sum) {
  const double p = has_float_p ? node.Get<float>("p") : static_cast<double>(node.Get<int64_t>("p"));
  if (!(p > 0)) throw UserError("p is {}, but must be positive", p);
  const Formula x(node.builder(), node.input(0));
  return Power(sum(Power(p == 2 ? x : AbsOf(x), p)), 1 / p);
}

}  // namespace

Values ImportGlobalLpPool(NodeContext& node) {
  Builder& b = node.builder();
  auto sum = [&](Formula x) { return Formula(b, PoolGlobally(b, x.value(), Fn::kAdd)); };
  return {Norm(node, node.opset() < 2, sum).value()};
}

Values ImportLpPool(NodeContext& node) {
  Builder& b = node.builder();
  const std::optional<Shape> taps = ReadKernelShape(node, SpatialShape(node.input(0)).size());
  if (!taps) throw UserError("it needs the attribute kernel_shape");
  const Window window{Fn::kAdd, *taps, PlaceWindow(node, *taps).sliding};
  auto sum = [&](Formula x) { return Formula(b, Pool(b, x.value(), window)); };
  return {Norm(node, node.opset() < 2, sum).value()};
}

Values ImportLpNormalization(NodeContext& node) {
  Builder& b = node.builder();
  const Formula x(b, node.input(0));
  const Reduce add{Fn::kAdd, NormalizeAxis(node.Get<int64_t>("axis"), node.input(0)->rank())};
  auto sum = [&](Formula terms) { return Formula(b, b.Emit(add, {terms.value()})); };
  const Formula norm = Norm(node, /*has_float_p=*/false, sum);
  return {(x / Select(Equal(norm, 0), std::numeric_limits<double>::infinity(), norm)).value()};
}

// The window runs over the channels. As a sum of slices it is vectorised in either layout.
Values ImportLrn(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireRank(x, 2, "the input");
  const int64_t size = ReadCount(node, "size");
  if (size > kWidestLrn) throw Unsupported("size is {}, and the limit is {}", size, kWidestLrn);
  Pad pad{Shape(x->rank(), 0), Shape(x->rank(), 0)};
  pad.before[1] = (size - 1) / 2;
  pad.after[1] = size / 2;
  const Value* squares = b.Emit(pad, {b.Apply(Fn::kMul, {x, x}), b.Scalar(x->dtype(), 0)});
  auto shifted = [&](int64_t by) { return Formula(b, Narrow(b, squares, 1, by, x->shape()[1])); };
  Formula sum = shifted(0);
  for (int64_t by = 1; by < size; ++by) sum = sum + shifted(by);
  const double scale = node.Get<float>("alpha") / static_cast<double>(size);
  const Formula base = sum * scale + node.Get<float>("bias");
  return {(Formula(b, x) / Power(base, node.Get<float>("beta"))).value()};
}

Values ImportReduceL1(NodeContext& node) {
  return ImportReduction(node, [](const Reducer& over, Formula x) { return over.Sum(AbsOf(x)); });
}

Values ImportReduceL2(NodeContext& node) {
  return ImportReduction(node, [](const Reducer& over, Formula x) {
    return SquareRoot(over.Sum(AsFloat(x) * AsFloat(x)));
  });
}

Values ImportReduceLogSum(NodeContext& node) {
  return ImportReduction(
      node, [](const Reducer& over, Formula x) { return LogOf(over.Sum(AsFloat(x))); });
}

Values ImportReduceLogSumExp(NodeContext& node) {
  return ImportReduction(node, [](const Reducer& over, Formula given) {
    const Formula x = AsFloat(given);
    // Taking out the maximum prevents overflow, but an infinite one would leave NaN.
    const Formula top = over.Fold(Fn::kMax, x);
    const Formula shift = Select(Magnitude(top) < std::numeric_limits<double>::infinity(), top, 0);
    return LogOf(over.Sum({x.builder(), Exp(x.builder(), (x - shift).value())})) + shift;
  });
}

Values ImportReduceSumSquare(NodeContext& node) {
  return ImportReduction(node, [](const Reducer& over, Formula x) { return over.Sum(x * x); });
}

}  // namespace sylvite
