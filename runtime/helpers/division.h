#pragma once

// Division for a CPU that has no instruction for it, or none so wide.

namespace sylvite {

template <typename T>
struct Division {
  T quotient, remainder;
};

// Long division in base 2. It traps on nothing: a zero divisor gives a zero quotient.
template <typename T>
Division<T> Divide(T dividend, T divisor) {
  if (divisor == 0 || dividend < divisor) return {0, dividend};
  T quotient = 0;
  int shift = __builtin_clzg(divisor) - __builtin_clzg(dividend);
#pragma nounroll
  for (divisor <<= shift; shift >= 0; --shift, divisor >>= 1) {
    const bool fits = dividend >= divisor;
    quotient = 2 * quotient + (fits ? 1 : 0);
    if (fits) dividend -= divisor;
  }
  return {quotient, dividend};
}

template <typename T>
T Negated(T value, bool negates) {
  return negates ? 0 - value : value;
}

template <typename Unsigned, typename Signed>
Division<Unsigned> DivideSigned(Signed a, Signed b) {
  const auto [quotient, remainder] =
      Divide(Negated<Unsigned>(a, a < 0), Negated<Unsigned>(b, b < 0));
  return {Negated(quotient, (a < 0) != (b < 0)), Negated(remainder, a < 0)};
}

}  // namespace sylvite
