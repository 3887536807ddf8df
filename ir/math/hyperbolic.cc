// The hyperbolic functions, their inverses, and others that must not cancel near zero.

#include <cmath>
#include <numbers>

#include "ir/math.h"
#include "ir/math/elementary.h"
#include "ir/math/exponential.h"

namespace sylvite {
namespace {

// log(1 + u). The second term restores what rounding 1 + u has lost.
Formula LogOfOnePlus(Formula u) {
  const Formula sum = u + 1;
  const Formula log(u.builder(), Log(u.builder(), sum.value()));
  return log + Select(sum < HUGE_VAL, (u - (sum - 1)) / sum, 0);
}

// log(1 + u), where 1 + u tends to 2 a, but `u` is made from a square of `a` that may overflow.
Formula AreaFunction(Formula a, Formula u) {
  const Formula is_huge = 0x1p60 < a;
  return LogOfOnePlus(Select(is_huge, a, u)) + Select(is_huge, std::numbers::ln2, a.Number(0));
}

}  // namespace

const Value* Sinh(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const Formula a = Magnitude(wide);
    return WithSignOf(HalfExp(a) * OneMinusDecay(a + a), wide);
  });
}

const Value* Cosh(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const Formula half = HalfExp(Magnitude(wide));
    return half + 0.25 / half;
  });
}

const Value* Asinh(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const Formula a = Magnitude(wide);
    const Formula u = Fma(a, a / (Apply(Fn::kSqrt, {Fma(a, a, 1)}) + 1), a);
    return WithSignOf(AreaFunction(a, u), wide);
  });
}

const Value* Acosh(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const Formula u = wide - 1 + Apply(Fn::kSqrt, {Fma(wide, wide, -1)});
    return Select(wide < 1, NAN, AreaFunction(wide, u));
  });
}

const Value* Atanh(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const Formula a = Magnitude(wide);
    return WithSignOf(LogOfOnePlus((a + a) / (1 - a)) * 0.5, wide);
  });
}

const Value* Expm1(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const Formula decayed = OneMinusDecay(Magnitude(wide));
    return WithSignOf(Select(0 < wide, decayed * ExpOfSum(wide), decayed), wide);
  });
}

const Value* Log1p(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    return Select(Equal(wide, 0), wide, Select(Equal(wide, -1), -HUGE_VAL, LogOfOnePlus(wide)));
  });
}

const Value* Softplus(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    return AtLeast(wide, 0) + LogOfOnePlus(ExpOfSum(-Magnitude(wide)));
  });
}

const Value* ExpMinusOneBelowZero(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) { return 0 - OneMinusDecay(AtLeast(-wide, 0)); });
}

}  // namespace sylvite
