#include <cmath>

#include "frontend/ops/elementwise/importers.h"
#include "ir/fold.h"
#include "ir/math.h"

namespace sylvite {
namespace {

// Each multiply rounds, so beyond this the general function is the more accurate.
constexpr int kLargestMultipliedPower = 4;

const Value* Multiplied(Builder& b, const Value* x, int power) {
  if (power == 0) return b.BroadcastTo(b.Scalar(x->dtype(), 1), x->shape());
  if (power == 1) return x;
  return b.Apply(Fn::kMul, {Multiplied(b, x, power - power / 2), Multiplied(b, x, power / 2)});
}

// Exact wherever the result fits. A negative power truncates, as division does.
const Value* IntegerPower(Builder& b, const Value* base, const Value* exponent) {
  auto like = [&](const Value* x, int64_t value) { return b.IntScalar(x->dtype(), value); };
  // Only 0, 1 and -1 have a power beyond 63 that fits, and for them its parity is what matters.
  const Value* is_negative = b.Apply(Fn::kLt, {exponent, like(exponent, 0)});
  const Value* is_outside =
      b.Apply(Fn::kOr, {is_negative, b.Apply(Fn::kLt, {like(exponent, 63), exponent})});
  const Value* bits = b.Apply(
      Fn::kSelect, {is_outside, b.Apply(Fn::kOr, {exponent, like(exponent, 62)}), exponent});
  const Value* square = b.Apply(Fn::kSelect, {is_negative, Reciprocal(b, base), base});
  const Value* result = like(base, 1);
  for (int64_t bit = 1; bit < 64; bit *= 2) {
    const Value* is_set = Convert(b, b.Apply(Fn::kAnd, {bits, like(bits, bit)}), DType::kBool);
    result = b.Apply(Fn::kMul, {result, b.Apply(Fn::kSelect, {is_set, square, like(base, 1)})});
    square = b.Apply(Fn::kMul, {square, square});
  }
  return result;
}

// Keeps a power that is a rounding error short of an integer from being truncated past it.
const Value* SnapToInteger(Builder& b, const Value* x) {
  const Value* nearest = Round(b, x);
  const Value* slack = b.Apply(Fn::kMul, {Abs(b, x), b.Scalar(x->dtype(), 0x1p-50)});
  const Value* is_near = b.Apply(Fn::kLe, {Abs(b, b.Apply(Fn::kSub, {x, nearest})), slack});
  return b.Apply(Fn::kSelect, {is_near, nearest, x});
}

}  // namespace

Values ImportPow(NodeContext& node) {
  Builder& b = node.builder();
  const Values operands = BinaryOperands(node);
  const Shape shape = b.BroadcastShapes({operands[0]->shape(), operands[1]->shape()});
  const Value* base = b.BroadcastTo(operands[0], shape);
  const Value* exponent = b.BroadcastTo(operands[1], shape);
  const DType dtype = base->dtype();

  if (const std::optional<Tensor> known = KnownSplat(operands[1])) {
    const double power = known->DoubleAt(0);
    if (power >= 0 && power <= kLargestMultipliedPower && power == std::trunc(power)) {
      return {Multiplied(b, base, static_cast<int>(power))};
    }
    if (power == -1) return {Reciprocal(b, base)};
  }
  if (IsInteger(dtype) && IsInteger(exponent->dtype())) return {IntegerPower(b, base, exponent)};
  if (dtype == exponent->dtype()) return {Pow(b, base, exponent)};
  const Value* wide = Pow(b, Convert(b, base, DType::kF64), Convert(b, exponent, DType::kF64));
  return {Convert(b, IsInteger(dtype) ? SnapToInteger(b, wide) : wide, dtype)};
}

}  // namespace sylvite
