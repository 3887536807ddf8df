// Exp, and the functions that are made from an exponential. These are the inner loops of softmax
// and GELU, so each has one range and no float-to-integer cast.

#include "ir/math/exponential.h"

#include <cmath>
#include <numbers>

#include "ir/math.h"
#include "ir/math/coefficients.h"

namespace sylvite {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

struct PowerOfTwo {
  Formula minus_n;
  Formula power;  // 2^n, or 0 for the n just below the normal range.
};

// For the integer n nearest to a * b. Adding a large constant leaves n, with the bias, in the low
// bits of the sum, from where a shift makes it an exponent.
PowerOfTwo NearestPower(Formula a, Operand b) {
  double shifter = std::ldexp(1.5, a.fraction_bits()) + a.exponent_bias();
  Formula shifted = Fma(a, b, shifter);
  return {shifter - shifted, (shifted.Bits() << a.fraction_bits()).As(a.dtype())};
}

// exp(x) is exp(r) * 2^n * 2^n. Two equal factors reach the subnormals and infinity for the price
// of one product. `limit` is not far above the logarithm of the largest float.
Formula ExpUpTo(Formula x, double limit, std::optional<Formula> tail, double factor = 1) {
  // The power is exactly 0 at the lower limit, so a masked score makes no slow subnormal.
  x = AtMost(AtLeast(x, -2 * ln2 * x.exponent_bias()), limit);
  auto [minus_n, power] = NearestPower(x, log2e / 2);
  Formula r = Fma(minus_n, 2 * Ln2Rest(x), Fma(minus_n, 2 * ln2, x));
  if (tail) r = r + *tail;
  return Fma(Fma(Polynomial(r, kExpF32, kExpF64), r, 1), r, 1) * factor * power * power;
}

// 1 - 2^(a * slope), for a product from -100 to 0, with a small relative error near 0 too.
Formula OneMinusExp2(Formula a, Operand slope) {
  auto [minus_n, power] = NearestPower(a, slope);
  Formula r = Fma(a, slope, minus_n);
  return Fma(power * r, Polynomial(r, kOneMinusExp2F32, kOneMinusExp2F64), 1 - power);
}

}  // namespace

Formula ExpOfSum(Formula x, std::optional<Formula> tail) {
  return ExpUpTo(x, ln2 * (x.exponent_bias() + 2), tail);
}

Formula HalfExp(Formula x) { return ExpUpTo(x, ln2 * (x.exponent_bias() + 3), std::nullopt, 0.5); }

Formula OneMinusDecay(Formula a) { return OneMinusExp2(AtMost(a, 40), -log2e); }

const Value* Exp(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) { return ExpOfSum(wide); });
}

const Value* Sigmoid(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    // Unlike 1 / (1 + exp(-x)), this does not overflow where the result is subnormal.
    Formula e = ExpUpTo(wide, 40, std::nullopt);
    return e / (e + 1);
  });
}

const Value* Tanh(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    Formula m = OneMinusExp2(AtMost(Magnitude(wide), 20), -2 * log2e);
    return WithSignOf(m / (2 - m), wide);
  });
}

const Value* Erf(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    Formula a = AtMost(Magnitude(wide), wide.is_f64() ? 6 : 4);
    return WithSignOf(OneMinusExp2(a, Polynomial(a, kErfF32, kErfF64)), wide);
  });
}

}  // namespace sylvite
