// The circular functions and their inverses, by Taylor series on a reduced argument.

#include <cmath>
#include <numbers>
#include <vector>

#include "ir/math/elementary.h"
#include "ir/math/quarter_turns.h"

namespace sylvite {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;

// In z = r^2: the terms r^first / divisor(first), r^(first + 2) / ... with alternating signs from
// minus on, up to r^last, all divided by r^first.
Formula AlternatingSeries(Formula z, int first, int last, double (*divisor)(int)) {
  std::vector<double> terms;
  for (int power = first; power <= last; power += 2) {
    terms.push_back((terms.size() % 2 == 0 ? -1 : 1) / divisor(power));
  }
  return Polynomial(z, terms, terms);
}

double Factorial(int n) { return n == 0 ? 1 : n * Factorial(n - 1); }

Formula NearSine(Formula r) {
  const Formula z = r * r;
  return Fma(r * z, AlternatingSeries(z, 3, r.is_f64() ? 17 : 9, Factorial), r);
}

Formula NearCosine(Formula r) {
  const Formula z = r * r;
  return Fma(z, AlternatingSeries(z, 2, r.is_f64() ? 16 : 10, Factorial), 1);
}

// Negates `x` where the top bit of `bits` is set.
Formula Flipped(Formula x, Formula bits) {
  return (x.Bits() ^ (bits & x.Number(-0.0).Bits())).As(x.dtype());
}

// Moves a bit of the count to the top.
Formula AsSign(Formula count, int bit) { return count << (8 * ByteSize(count.dtype()) - 1 - bit); }

Formula SineOf(Formula count, Formula rest) {
  return Flipped(Select(Equal(count & 1, 0), NearSine(rest), NearCosine(rest)), AsSign(count, 1));
}

// The angle of the point (x, y), where `y` is not negative.
Formula AngleOf(Formula x, Formula y) {
  // Turning the point by up to two eighths of a turn brings it within pi/8 of the axis.
  const Formula across = Magnitude(x);
  const Formula is_low = y < across * (sqrt2 - 1);
  const Formula is_high = across * (sqrt2 + 1) < y;
  const Formula t = Select(is_low, y, Select(is_high, -across, y - across)) /
                    Select(is_low, across, Select(is_high, y, y + across));
  const Formula z = t * t;
  const Formula series =
      AlternatingSeries(z, 3, t.is_f64() ? 41 : 17, [](int power) -> double { return power; });
  const Formula rest = Flipped(Fma(t * z, series, t), x.Bits());
  Formula eighths = Select(is_low, 0, Select(is_high, 2, x.Number(1)));
  eighths = Select(x.Bits() < 0, 4 - eighths, eighths);
  return Fma(eighths, pi / 4, Fma(eighths, QuarterPiRest(x), rest));
}

// sqrt(1 - x^2).
Formula OtherSide(Formula x) { return Apply(Fn::kSqrt, {Fma(-x, x, 1)}); }

}  // namespace

const Value* Sin(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const auto [count, rest] = SplitAngle(Magnitude(wide));
    return Flipped(SineOf(count, rest), wide.Bits());
  });
}

const Value* Cos(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const auto [count, rest] = SplitAngle(Magnitude(wide));
    return SineOf(count + 1, rest);
  });
}

const Value* Tan(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    const auto [count, rest] = SplitAngle(Magnitude(wide));
    const Formula is_even = Equal(count & 1, 0);
    const Formula sine = NearSine(rest), cosine = NearCosine(rest);
    return Flipped(Select(is_even, sine, cosine) / Select(is_even, cosine, sine),
                   wide.Bits() ^ AsSign(count, 0));
  });
}

const Value* Asin(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    return WithSignOf(AngleOf(OtherSide(wide), Magnitude(wide)), wide);
  });
}

const Value* Acos(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) { return AngleOf(wide, OtherSide(wide)); });
}

const Value* Atan(Builder& b, const Value* x) {
  return InArithmeticType(b, x, [](Formula wide) {
    return WithSignOf(AngleOf(wide.Number(1), Magnitude(wide)), wide);
  });
}

}  // namespace sylvite
