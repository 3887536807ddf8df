// Log and Pow.

#include <cmath>
#include <numbers>

#include "ir/fold.h"
#include "ir/math.h"
#include "ir/math/coefficients.h"
#include "ir/math/exponential.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

using std::numbers::ln2;

// x = (1 + fraction) * 2^exponent, with 1 + fraction between sqrt(1/2) and sqrt(2).
struct Parts {
  Formula fraction, exponent;
};

Parts Split(Formula x) {
  int width = x.fraction_bits();
  Formula subnormal = x < std::ldexp(1, 1 - x.exponent_bias());
  Formula bits = (x * Select(subnormal, std::ldexp(1, width), x.Number(1))).Bits();
  Formula exponent = (bits - x.Number(std::numbers::sqrt2 / 2).Bits()) >> width;
  return {(bits - (exponent << width)).As(x.dtype()) - 1,
          exponent.To(DType::kI32).To(x.dtype()) - Select(subnormal, width, x.Number(0))};
}

// `log` is right for positive, finite `x`.
Formula WithSpecialLogs(Formula x, Formula log) {
  Formula not_positive = Select(Equal(x, 0), -HUGE_VAL, x.Number(NAN));
  return Select(0 < x, Select(x < HUGE_VAL, log, x), not_positive);
}

Formula Logarithm(Formula x) {
  auto [f, exponent] = Split(x);
  Formula s = f / (f + 2);
  Formula z = s * s;
  // 2 s is f - s f, which keeps the rounding of s out of the leading term.
  Formula rest = z * Fma(Polynomial(z, kLogF32, kLogF64), z, 2.0 / 3) - f;
  return WithSpecialLogs(x, Fma(exponent, ln2, Fma(exponent, Ln2Rest(x), Fma(s, rest, f))));
}

// An unevaluated sum, with about twice the precision of its parts.
struct Pair {
  Formula high, low;
};

Pair Times(Pair a, Pair b) {
  Formula high = a.high * b.high;
  return {high, Fma(a.high, b.low, Fma(a.low, b.high, Fma(a.high, b.high, -high)))};
}

// `a` is zero or the larger.
Pair Plus(Pair a, Pair b) {
  Formula high = a.high + b.high;
  return {high, a.high - high + b.high + (a.low + b.low)};
}

// Of an f64, to about 2^-64, since the exponential magnifies its error up to 745 times.
Pair PreciseLogarithm(Formula x) {
  constexpr double kTwoThirdsRest = 3.700743415417188e-17;
  auto [f, exponent] = Split(x);
  Formula zero = x.Number(0);
  Formula divisor = f + 2;
  Formula quotient = f / divisor;
  Formula remainder = Fma(-quotient, 2 - divisor + f, Fma(-quotient, divisor, f));
  Pair s = {quotient, remainder / divisor};
  Pair z = Times(s, s);
  Pair series = Plus({x.Number(2.0 / 3), x.Number(kTwoThirdsRest)},
                     {z.high * Polynomial(z.high, kLogF32, kLogF64), zero});
  series = Times(s, Plus({x.Number(2), zero}, Times(z, series)));
  Pair log = Plus(Times({exponent, zero}, {x.Number(ln2), x.Number(Ln2Rest(x))}), series);
  return {WithSpecialLogs(x, log.high), log.low};
}

// For `x` that is not negative.
Formula PositivePower(Formula x, Formula y) {
  if (!x.is_f64()) return ExpOfSum(y.To(DType::kF64) * Logarithm(x.To(DType::kF64))).To(x.dtype());
  Pair exponent = Times({y, y.Number(0)}, PreciseLogarithm(x));
  // Where the result is 0 or infinite anyway, the low part may be huge or NaN.
  return ExpOfSum(exponent.high, Select(Magnitude(exponent.high) < 800, exponent.low, 0));
}

Formula IsWhole(Formula x) { return Equal(Formula(x.builder(), Round(x.builder(), x.value())), x); }

Formula Power(Formula x, Formula y) {
  Formula magnitude = Magnitude(x);
  Formula power = Select(Equal(magnitude, 1) | Equal(y, 0), 1, PositivePower(magnitude, y));
  Formula whole_power = Select(IsWhole(y * 0.5), power, WithSignOf(power, x));
  Formula has_no_root = (x < 0) & (magnitude < HUGE_VAL);
  return Select(IsWhole(y), whole_power, Select(has_no_root, NAN, power));
}

// Models spell squares, cubes and roots as powers.
std::optional<Formula> CheapPower(Formula x, double y) {
  if (y == 1) return x;
  if (y == 2) return x * x;
  if (y == 3) return x * x * x;
  if (y == 0.5) return Select(Equal(x, -HUGE_VAL), HUGE_VAL, Magnitude(Apply(Fn::kSqrt, {x})));
  return std::nullopt;
}

}  // namespace

const Value* Log(Builder& b, const Value* x) { return InArithmeticType(b, x, Logarithm); }

const Value* Pow(Builder& b, const Value* x, const Value* y) {
  Ensure(IsFloat(x->dtype()) && x->dtype() == y->dtype(), "a power takes floats of one type");
  Shape shape = b.BroadcastShapes({x->shape(), y->shape()});
  DType wide = IsStorageOnly(x->dtype()) ? DType::kF32 : x->dtype();
  Formula base(b, Convert(b, x, wide));
  std::optional<Tensor> known = KnownSplat(y);
  std::optional<Formula> power = known ? CheapPower(base, known->DoubleAt(0)) : std::nullopt;
  if (!power) power = Power(base, {b, Convert(b, y, wide)});
  return b.BroadcastTo(Convert(b, power->value(), x->dtype()), shape);
}

}  // namespace sylvite
