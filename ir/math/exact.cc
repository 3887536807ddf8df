// Signs and rounding to integers.

#include <cmath>

#include "ir/math.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

// From 2^fraction_bits up, every float is an integer, so adding that much rounds.
Formula Nearest(Formula x) {
  double whole = std::ldexp(1, x.fraction_bits());
  Formula magnitude = Magnitude(x);
  return Select(magnitude < whole, WithSignOf(magnitude + whole - whole, x), x);
}

Formula Below(Formula x) {
  Formula nearest = Nearest(x);
  return Select(x < nearest, nearest - 1, nearest);
}

}  // namespace

const Value* Neg(Builder& b, const Value* x) {
  return (IsFloat(x->dtype()) ? -Formula(b, x) : 0 - Formula(b, x)).value();
}

const Value* Abs(Builder& b, const Value* x) {
  if (IsFloat(x->dtype())) return Magnitude({b, x}).value();
  return IsSignedInteger(x->dtype()) ? b.Apply(Fn::kMax, {x, Neg(b, x)}) : x;
}

const Value* Not(Builder& b, const Value* x) { return (Formula(b, x) ^ -1).value(); }

const Value* IsNaN(Builder& b, const Value* x) {
  Formula infinity = Formula(b, x).Number(HUGE_VAL);
  return (infinity.Bits() < Magnitude({b, x}).Bits()).value();
}

const Value* Round(Builder& b, const Value* x) { return InArithmeticType(b, x, Nearest); }

const Value* Floor(Builder& b, const Value* x) { return InArithmeticType(b, x, Below); }

const Value* Ceil(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) { return -Below(-wide); });
}

}  // namespace sylvite
