// The arithmetic that an Armv7 CPU may lack, and for which LLVM calls functions of Arm's run-time
// ABI. Each library holds its own hidden copy, so that it needs no libgcc. None of them may use an
// operation that would call another.

#include <stdint.h>

// The ABI passes their floats in integer registers, and returns a quotient with its remainder.
#define SYLVITE_HELPER extern "C" __attribute__((visibility("hidden"), pcs("aapcs")))

namespace {

using Both64 = uint64_t __attribute__((vector_size(16)));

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

uint64_t InRegisters(Division<uint32_t> both) {
  return both.quotient | uint64_t{both.remainder} << 32;
}
Both64 InRegisters(Division<uint64_t> both) { return Both64{both.quotient, both.remainder}; }

// Both halves are exact, so only their sum rounds.
double ToDouble(uint64_t x) {
  return static_cast<uint32_t>(x >> 32) * 0x1p32 + static_cast<uint32_t>(x);
}

// Rounding to f64 and then to f32 could round twice. So where an f64 would lose bits, those are
// first gathered into one that it keeps.
float ToFloat(uint64_t x) {
  constexpr uint64_t kLostBits = 0x7ff;
  if (x >> 53 != 0 && (x & kLostBits) != 0) x = (x & ~kLostBits) | (kLostBits + 1);
  return static_cast<float>(ToDouble(x));
}

uint64_t ToUnsigned(double x) {
  const auto high = static_cast<uint32_t>(x * 0x1p-32);
  return uint64_t{high} << 32 | static_cast<uint32_t>(x - high * 0x1p32);
}

uint64_t ToSigned(double x) { return Negated(ToUnsigned(__builtin_fabs(x)), x < 0); }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
SYLVITE_HELPER uint32_t __aeabi_uidiv(uint32_t a, uint32_t b) { return Divide(a, b).quotient; }
SYLVITE_HELPER uint32_t __aeabi_idiv(int32_t a, int32_t b) {
  return DivideSigned<uint32_t>(a, b).quotient;
}
SYLVITE_HELPER uint64_t __aeabi_uidivmod(uint32_t a, uint32_t b) {
  return InRegisters(Divide(a, b));
}
SYLVITE_HELPER uint64_t __aeabi_idivmod(int32_t a, int32_t b) {
  return InRegisters(DivideSigned<uint32_t>(a, b));
}
SYLVITE_HELPER Both64 __aeabi_uldivmod(uint64_t a, uint64_t b) { return InRegisters(Divide(a, b)); }
SYLVITE_HELPER Both64 __aeabi_ldivmod(int64_t a, int64_t b) {
  return InRegisters(DivideSigned<uint64_t>(a, b));
}

SYLVITE_HELPER double __aeabi_ul2d(uint64_t x) { return ToDouble(x); }
SYLVITE_HELPER float __aeabi_ul2f(uint64_t x) { return ToFloat(x); }
SYLVITE_HELPER double __aeabi_l2d(int64_t x) {
  return Negated(ToDouble(Negated<uint64_t>(x, x < 0)), x < 0);
}
SYLVITE_HELPER float __aeabi_l2f(int64_t x) {
  return Negated(ToFloat(Negated<uint64_t>(x, x < 0)), x < 0);
}
SYLVITE_HELPER uint64_t __aeabi_d2ulz(double x) { return ToUnsigned(x); }
SYLVITE_HELPER uint64_t __aeabi_f2ulz(float x) { return ToUnsigned(x); }
SYLVITE_HELPER uint64_t __aeabi_d2lz(double x) { return ToSigned(x); }
SYLVITE_HELPER uint64_t __aeabi_f2lz(float x) { return ToSigned(x); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
