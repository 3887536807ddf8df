#pragma once

// IEEE arithmetic in integers, rounded to nearest, for a CPU that lacks a unit of that width. It
// gives the bits that a unit gives, but for which NaN.

#include <stdint.h>

namespace sylvite::soft {

// `Wide` holds the product of two significands, with some bits to spare.
template <typename FloatType, typename BitsType, typename WideType, int kFraction>
struct Format {
  using Float = FloatType;
  using Bits = BitsType;
  using Wide = WideType;
  static constexpr int kFractionBits = kFraction, kWideBits = 8 * sizeof(Wide);
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1), kHidden = Bits{1} << kFraction;
  static constexpr Bits kInfinity = kSign - kHidden, kNaN = kInfinity + kHidden / 2;
  // That of the last place of a subnormal number.
  static constexpr int kLeastExponent = 1 - static_cast<int>(kInfinity / kHidden) / 2 - kFraction;
};

template <typename Float>
struct FormatOf;
template <>
struct FormatOf<float> : Format<float, uint32_t, uint64_t, 23> {};
template <>
struct FormatOf<double> : Format<double, uint64_t, unsigned _BitInt(128), 52> {};

inline int LengthOf(uint64_t x) { return 64 - __builtin_clzg(x, 64); }
inline int LengthOf(unsigned _BitInt(128) x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  return high != 0 ? 64 + LengthOf(high) : LengthOf(static_cast<uint64_t>(x));
}

// The lowest bit is set if any that was lost is.
template <typename Wide>
Wide ShiftStickily(Wide x, int count) {
  if (count >= static_cast<int>(8 * sizeof(Wide))) return x != 0;
  const Wide kept = x >> count;
  return kept | static_cast<Wide>((kept << count) != x);
}

// A finite number is significand * 2^exponent.
template <typename Float>
struct Number {
  using F = FormatOf<Float>;
  using Bits = F::Bits;
  using Wide = F::Wide;
  enum Kind : uint8_t { kFinite, kInfinite, kNaN };

  static Number Of(Float x) {
    const auto bits = __builtin_bit_cast(Bits, x);
    const Bits magnitude = bits & ~F::kSign, fraction = bits & (F::kHidden - 1);
    const int field = static_cast<int>(magnitude >> F::kFractionBits);
    const Kind kind = magnitude < F::kInfinity ? kFinite : fraction == 0 ? kInfinite : kNaN;
    return {field == 0 ? fraction : fraction | F::kHidden,
            F::kLeastExponent + (field == 0 ? 0 : field - 1), bits != magnitude, kind};
  }

  bool is_zero() const { return significand == 0; }

  // Makes the significand so many bits long, which must be no fewer than it has.
  void Lengthen(int bits) {
    const int shift = bits - LengthOf(significand);
    significand <<= shift;
    exponent -= shift;
  }

  __attribute__((noinline)) Float Rounded() const {
    const Bits sign = is_negative ? F::kSign : 0;
    if (kind == kNaN) return __builtin_bit_cast(Float, F::kNaN);
    if (kind == kInfinite) return __builtin_bit_cast(Float, sign | F::kInfinity);
    if (is_zero()) return __builtin_bit_cast(Float, sign);
    int last_place = exponent + LengthOf(significand) - 1 - F::kFractionBits;
    if (last_place < F::kLeastExponent) last_place = F::kLeastExponent;
    const auto field = static_cast<Bits>(last_place - F::kLeastExponent);
    if (field + 1 >= F::kInfinity / F::kHidden)
      return __builtin_bit_cast(Float, sign | F::kInfinity);
    // Two more bits stay, to round by. The hidden bit and any carry go into the exponent's field.
    const int shift = last_place - 2 - exponent;
    const auto kept =
        static_cast<Bits>(shift > 0 ? ShiftStickily(significand, shift) : significand << -shift);
    return __builtin_bit_cast(Float,
                              sign | (field * F::kHidden + ((kept + 1 + (kept >> 2 & 1)) >> 2)));
  }

  Wide significand = 0;
  int exponent = 0;
  bool is_negative = false;
  Kind kind = kFinite;
};

template <typename Float>
Number<Float> ExactProduct(Float x, Float y) {
  using N = Number<Float>;
  const N a = N::Of(x), b = N::Of(y);
  N product = {static_cast<N::Wide>(static_cast<N::Bits>(a.significand)) *
                   static_cast<N::Bits>(b.significand),
               a.exponent + b.exponent, a.is_negative != b.is_negative,
               a.kind > b.kind ? a.kind : b.kind};
  if (product.kind == N::kInfinite && product.is_zero()) product.kind = N::kNaN;
  return product;
}

template <typename Float>
__attribute__((noinline)) Float RoundedSum(Number<Float>& a, Number<Float>& b) {
  using N = Number<Float>;
  const bool subtracts = a.is_negative != b.is_negative;
  if (a.kind != N::kFinite || b.kind != N::kFinite) {
    if (a.kind == b.kind && subtracts) a.kind = N::kNaN;
    return (a.kind >= b.kind ? a : b).Rounded();
  }
  if (a.is_zero() || b.is_zero()) {
    if (a.is_zero() && b.is_zero() && subtracts) return 0;
    return (a.is_zero() ? b : a).Rounded();
  }
  a.Lengthen(N::F::kWideBits - 2);
  b.Lengthen(N::F::kWideBits - 2);
  const bool a_is_larger =
      a.exponent != b.exponent ? a.exponent > b.exponent : a.significand > b.significand;
  N &large = a_is_larger ? a : b, &small = a_is_larger ? b : a;
  const auto aligned = ShiftStickily(small.significand, large.exponent - small.exponent);
  large.significand = subtracts ? large.significand - aligned : large.significand + aligned;
  return large.is_zero() ? 0 : large.Rounded();
}

template <typename Float>
Float Add(Float x, Float y, bool subtracts = false) {
  auto a = Number<Float>::Of(x), b = Number<Float>::Of(y);
  b.is_negative = b.is_negative != subtracts;
  return RoundedSum(a, b);
}

template <typename Float>
Float Multiply(Float x, Float y) {
  return ExactProduct(x, y).Rounded();
}

template <typename Float>
Float MultiplyAdd(Float x, Float y, Float z) {
  auto product = ExactProduct(x, y), addend = Number<Float>::Of(z);
  return RoundedSum(product, addend);
}

template <typename Float>
Float Divide(Float x, Float y) {
  using N = Number<Float>;
  constexpr int kLength = N::F::kFractionBits + 1, kSteps = kLength + 3;
  N a = N::Of(x), b = N::Of(y), result = {.is_negative = a.is_negative != b.is_negative};
  if (a.kind == N::kNaN || b.kind == N::kNaN ||
      (a.kind == N::kInfinite && b.kind == N::kInfinite) || (a.is_zero() && b.is_zero())) {
    result.kind = N::kNaN;
  } else if (a.kind == N::kInfinite || b.is_zero()) {
    result.kind = N::kInfinite;
  } else if (b.kind == N::kFinite && !a.is_zero()) {
    a.Lengthen(kLength);
    b.Lengthen(kLength);
    auto rest = static_cast<N::Bits>(a.significand), divisor = static_cast<N::Bits>(b.significand);
    typename N::Bits quotient = 0;
    for (int i = 0; i < kSteps; ++i, rest *= 2) {
      quotient = 2 * quotient + (rest >= divisor ? 1 : 0);
      if (rest >= divisor) rest -= divisor;
    }
    result.significand = quotient | (rest != 0 ? 1 : 0);
    result.exponent = a.exponent - b.exponent - (kSteps - 1);
  }
  return result.Rounded();
}

template <typename Float>
Float SquareRoot(Float x) {
  using N = Number<Float>;
  N a = N::Of(x);
  if (a.is_negative && !a.is_zero()) a.kind = N::kNaN;
  if (a.kind != N::kFinite || a.is_zero()) return a.Rounded();
  a.Lengthen(N::F::kWideBits - 3);
  if (a.exponent % 2 != 0) a.Lengthen(N::F::kWideBits - 2);
  typename N::Wide root = 0;
  for (auto bit = static_cast<N::Wide>(1) << (N::F::kWideBits - 4); bit != 0; bit >>= 2) {
    const bool fits = a.significand >= root + bit;
    if (fits) a.significand -= root + bit;
    root = (root >> 1) + (fits ? bit : 0);
  }
  return N{root | static_cast<N::Wide>(!a.is_zero()), a.exponent / 2}.Rounded();
}

// Gives -1, 0 or 1, or `unordered` if either is NaN.
template <typename Float>
int Compare(Float x, Float y, int unordered) {
  using F = FormatOf<Float>;
  const auto a = __builtin_bit_cast(typename F::Bits, x),
             b = __builtin_bit_cast(typename F::Bits, y);
  if ((a & ~F::kSign) > F::kInfinity || (b & ~F::kSign) > F::kInfinity) return unordered;
  const auto rank = [](F::Bits bits) { return bits < F::kSign ? F::kSign + bits : 0 - bits; };
  return int{rank(a) > rank(b)} - int{rank(a) < rank(b)};
}

// The lesser for a `side` of -1, and the greater for 1. It prefers a number to NaN.
template <typename Float>
Float Extreme(Float x, Float y, int side) {
  return Compare(x, y, Compare(x, x, 1) == 0 ? side : -side) == side ? x : y;
}

template <typename Float, typename Integer>
Float FromInteger(Integer x) {
  const auto bits = static_cast<uint64_t>(x);
  return Number<Float>{x < 0 ? 0 - bits : bits, 0, x < 0}.Rounded();
}

// It truncates. The result means nothing if it is out of range.
template <typename Float>
uint64_t ToInteger(Float x) {
  const auto a = Number<Float>::Of(x);
  if (a.exponent <= -64 || a.exponent >= 64) return 0;
  const auto bits = static_cast<uint64_t>(a.significand);
  const uint64_t magnitude = a.exponent < 0 ? bits >> -a.exponent : bits << a.exponent;
  return a.is_negative ? 0 - magnitude : magnitude;
}

template <typename To, typename From>
To Convert(From x) {
  const auto a = Number<From>::Of(x);
  return Number<To>{static_cast<uint64_t>(a.significand), a.exponent, a.is_negative,
                    static_cast<Number<To>::Kind>(a.kind)}
      .Rounded();
}

}  // namespace sylvite::soft
