// The functions that LLVM calls for arithmetic that a 32-bit CPU may lack. A library holds a
// private copy of those that it needs, and so needs no libgcc or libm. The floats' may call the
// integers'.

#include <stdint.h>

#include "runtime/helpers/division.h"
#include "runtime/helpers/soft_float.h"

namespace soft = sylvite::soft;
using sylvite::Divide;
using sylvite::DivideSigned;

#ifdef __arm__
// Arm's ABI passes their floats in integer registers, and has names of its own.
#define SYLVITE_HELPER extern "C" __attribute__((pcs("aapcs")))
#define SYLVITE_NAME(arm, gnu) __aeabi_##arm
#else
#define SYLVITE_HELPER extern "C"
#define SYLVITE_NAME(arm, gnu) __##gnu
#endif

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
#define SYLVITE_ARITHMETIC(T, arm, gnu, libm)                                                      \
  SYLVITE_HELPER T SYLVITE_NAME(arm##add, add##gnu##3)(T a, T b) { return soft::Add(a, b); }       \
  SYLVITE_HELPER T SYLVITE_NAME(arm##sub, sub##gnu##3)(T a, T b) { return soft::Add(a, b, true); } \
  SYLVITE_HELPER T SYLVITE_NAME(arm##mul, mul##gnu##3)(T a, T b) { return soft::Multiply(a, b); }  \
  SYLVITE_HELPER T SYLVITE_NAME(arm##div, div##gnu##3)(T a, T b) { return soft::Divide(a, b); }    \
  SYLVITE_HELPER int SYLVITE_NAME(arm##cmpun, unord##gnu##2)(T a, T b) {                           \
    return soft::Compare(a, b, 2) == 2;                                                            \
  }                                                                                                \
  extern "C" T fma##libm(T a, T b, T c) { return soft::MultiplyAdd(a, b, c); }                     \
  extern "C" T sqrt##libm(T a) { return soft::SquareRoot(a); }                                     \
  extern "C" T fmin##libm(T a, T b) { return soft::Extreme(a, b, -1); }                            \
  extern "C" T fmax##libm(T a, T b) { return soft::Extreme(a, b, 1); }

#define SYLVITE_CONVERSIONS(T, Integer, to_float, to_integer)              \
  SYLVITE_HELPER T to_float(Integer x) { return soft::FromInteger<T>(x); } \
  SYLVITE_HELPER Integer to_integer(T x) { return static_cast<Integer>(soft::ToInteger(x)); }

#define SYLVITE_FLOATS(T, arm, gnu, libm)                                  \
  SYLVITE_ARITHMETIC(T, arm, gnu, libm)                                    \
  SYLVITE_COMPARISONS(T, arm, gnu)                                         \
  SYLVITE_CONVERSIONS(T, int32_t, SYLVITE_NAME(i2##arm, floatsi##gnu),     \
                      SYLVITE_NAME(arm##2iz, fix##gnu##si))                \
  SYLVITE_CONVERSIONS(T, int64_t, SYLVITE_NAME(l2##arm, floatdi##gnu),     \
                      SYLVITE_NAME(arm##2lz, fix##gnu##di))                \
  SYLVITE_CONVERSIONS(T, uint32_t, SYLVITE_NAME(ui2##arm, floatunsi##gnu), \
                      SYLVITE_NAME(arm##2uiz, fixuns##gnu##si))            \
  SYLVITE_CONVERSIONS(T, uint64_t, SYLVITE_NAME(ul2##arm, floatundi##gnu), \
                      SYLVITE_NAME(arm##2ulz, fixuns##gnu##di))

#ifdef __arm__
#define SYLVITE_COMPARISONS(T, arm, gnu)                                                    \
  SYLVITE_HELPER int __aeabi_##arm##cmpeq(T a, T b) { return soft::Compare(a, b, 1) == 0; } \
  SYLVITE_HELPER int __aeabi_##arm##cmplt(T a, T b) { return soft::Compare(a, b, 1) < 0; }  \
  SYLVITE_HELPER int __aeabi_##arm##cmple(T a, T b) { return soft::Compare(a, b, 1) <= 0; } \
  SYLVITE_HELPER int __aeabi_##arm##cmpgt(T a, T b) { return soft::Compare(a, b, -1) > 0; } \
  SYLVITE_HELPER int __aeabi_##arm##cmpge(T a, T b) { return soft::Compare(a, b, -1) >= 0; }

namespace {

// A quotient is returned with its remainder, in registers.
using Both64 = uint64_t __attribute__((vector_size(16)));
Both64 InRegisters(sylvite::Division<uint64_t> both) {
  return Both64{both.quotient, both.remainder};
}
uint64_t InRegisters(sylvite::Division<uint32_t> both) {
  return both.quotient | uint64_t{both.remainder} << 32;
}

uint32_t High(uint64_t x) { return static_cast<uint32_t>(x >> 32); }
uint32_t Low(uint64_t x) { return static_cast<uint32_t>(x); }
uint64_t Join(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

// `fill` has the bits that come in from the left.
uint64_t ShiftRight(uint64_t x, int count, uint32_t fill) {
  if (count >= 32) x = Join(fill, High(x));
  count %= 32;
  if (count == 0) return x;
  return Join(High(x) >> count | fill << (32 - count), Low(x) >> count | High(x) << (32 - count));
}

}  // namespace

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

// Only Armv6-M needs the rest.
SYLVITE_HELPER uint64_t __aeabi_llsr(uint64_t x, int count) { return ShiftRight(x, count, 0); }
SYLVITE_HELPER uint64_t __aeabi_lasr(uint64_t x, int count) {
  return ShiftRight(x, count, 0 - (High(x) >> 31));
}
SYLVITE_HELPER uint64_t __aeabi_llsl(uint64_t x, int count) {
  if (count >= 32) x = Join(Low(x), 0);
  count %= 32;
  return count == 0 ? x : Join(High(x) << count | Low(x) >> (32 - count), Low(x) << count);
}

SYLVITE_HELPER uint64_t __aeabi_lmul(uint64_t a, uint64_t b) {
  uint32_t a0 = Low(a) & 0xffff, a1 = Low(a) >> 16;
  asm("" : "+r"(a0), "+r"(a1));  // LLVM might otherwise see a long product in this, and call it.
  const uint32_t b0 = Low(b) & 0xffff, b1 = Low(b) >> 16, lowest = a0 * b0;
  const uint32_t first = a1 * b0 + (lowest >> 16), second = a0 * b1 + (first & 0xffff);
  return Join(a1 * b1 + (first >> 16) + (second >> 16) + High(a) * Low(b) + Low(a) * High(b),
              second << 16 | (lowest & 0xffff));
}

SYLVITE_HELPER int __clzsi2(uint32_t x) {
  int zeros = 32;
  for (int step = 16; step > 0; step /= 2) {
    if (x >> step == 0) continue;
    x >>= step;
    zeros -= step;
  }
  return zeros - static_cast<int>(x);
}
#else
#define SYLVITE_COMPARISONS(T, arm, gnu)                                        \
  SYLVITE_HELPER int __eq##gnu##2(T a, T b) { return soft::Compare(a, b, 1); }  \
  SYLVITE_HELPER int __ne##gnu##2(T a, T b) { return soft::Compare(a, b, 1); }  \
  SYLVITE_HELPER int __lt##gnu##2(T a, T b) { return soft::Compare(a, b, 1); }  \
  SYLVITE_HELPER int __le##gnu##2(T a, T b) { return soft::Compare(a, b, 1); }  \
  SYLVITE_HELPER int __gt##gnu##2(T a, T b) { return soft::Compare(a, b, -1); } \
  SYLVITE_HELPER int __ge##gnu##2(T a, T b) { return soft::Compare(a, b, -1); }

SYLVITE_HELPER uint64_t __udivdi3(uint64_t a, uint64_t b) { return Divide(a, b).quotient; }
SYLVITE_HELPER uint64_t __umoddi3(uint64_t a, uint64_t b) { return Divide(a, b).remainder; }
SYLVITE_HELPER uint64_t __divdi3(int64_t a, int64_t b) {
  return DivideSigned<uint64_t>(a, b).quotient;
}
SYLVITE_HELPER uint64_t __moddi3(int64_t a, int64_t b) {
  return DivideSigned<uint64_t>(a, b).remainder;
}
#endif

SYLVITE_FLOATS(float, f, sf, f)
SYLVITE_FLOATS(double, d, df, )
SYLVITE_HELPER double SYLVITE_NAME(f2d, extendsfdf2)(float x) { return soft::Convert<double>(x); }
SYLVITE_HELPER float SYLVITE_NAME(d2f, truncdfsf2)(double x) { return soft::Convert<float>(x); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
