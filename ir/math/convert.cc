// The storage types, by way of f32 and integer operations.

#include <cmath>

#include "ir/math.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

constexpr int kF32Infinity = 0x7f800000;
constexpr int kF32Bias = 127;
constexpr int kF32FractionBits = 23;

// A float with a sign, whose range is less than that of f32.
struct SmallFloat {
  DType dtype;
  int fraction_bits, bias;
  // The code that follows the largest number's, or that one if there is none; and the code of NaN.
  // They differ where there are infinities. The formats without -0.0 use its code for both.
  int overflow, nan;

  int sign() const { return 1 << (BitWidth(dtype) - 1); }
  int dropped_bits() const { return kF32FractionBits - fraction_bits; }
};

constexpr SmallFloat kSmallFloats[] = {
    {DType::kF8E4M3FN, 3, 7, 0x7f, 0x7f}, {DType::kF8E4M3FNUZ, 3, 8, 0x80, 0x80},
    {DType::kF8E5M2, 2, 15, 0x7c, 0x7e},  {DType::kF8E5M2FNUZ, 2, 16, 0x80, 0x80},
    {DType::kF6E2M3, 3, 1, 31, 0},        {DType::kF6E3M2, 2, 3, 31, 0},
    {DType::kF4E2M1, 1, 1, 7, 0},
};

const SmallFloat& FormatOf(DType dtype) {
  for (const SmallFloat& format : kSmallFloats) {
    if (format.dtype == dtype) return format;
  }
  throw InternalError("{} cannot be converted", ToString(dtype));
}

// The signed integer type that is as wide as a storage type.
DType CodeType(DType dtype) { return ByteSize(dtype) == 2 ? DType::kI16 : DType::kI8; }

Formula WidenFloat(Formula code, const SmallFloat& format) {
  const int width = BitWidth(format.dtype);
  const Formula magnitude = code & (format.sign() - 1);
  // The sign fills the top bits of a whole type's code, so one mask does for it and the rest.
  const int kept = INT32_MIN | (format.sign() - 1) << format.dropped_bits();
  const Formula extended = width < 8 ? (code << (32 - width)) >> (32 - width) : code;
  const Formula moved = (extended << format.dropped_bits()) & kept;
  // Some vector units flush denormal f32, so a subnormal is read as if it had the least normal
  // exponent, and then loses the hidden bit.
  const int rebias = (kF32Bias - format.bias) << kF32FractionBits, hidden = 1 << kF32FractionBits;
  const Formula normal = (moved & INT32_MAX) + rebias;
  const Formula subnormal = (normal + hidden).As(DType::kF32) - std::ldexp(1, 1 - format.bias);
  const Formula bits = Select(magnitude < (1 << format.fraction_bits), subnormal.Bits(), normal);
  const Formula finite = (bits | (moved & INT32_MIN)).As(DType::kF32);
  if (format.nan == 0) return finite;
  if (format.nan == format.sign()) return Select(Equal(code, -format.sign()), NAN, finite);
  return Select(magnitude < format.overflow, finite, (moved | kF32Infinity).As(DType::kF32));
}

// Gives an f32, or an integer of one byte.
Formula Widen(Formula x) {
  const DType dtype = x.dtype();
  Ensure(dtype != DType::kString, "a string cannot be converted");
  if (!IsFloat(dtype)) {
    const int spare = 8 - BitWidth(dtype);
    const bool is_signed = dtype == DType::kI4 || dtype == DType::kI2;
    return (x.As(is_signed ? DType::kI8 : DType::kU8) << spare) >> spare;
  }
  if (IsHalf(dtype)) return x.To(DType::kF32);
  const Formula code = x.As(CodeType(dtype)).To(DType::kI32);
  if (dtype != DType::kF8E8M0) return WidenFloat(code, FormatOf(dtype));
  const Formula power = ((code & 0xff) << kF32FractionBits).As(DType::kF32);
  return Select(Equal(code, -1), NAN, AtLeast(power, 0x1p-127));
}

// To nearest, with ties to even.
Formula DropBits(Formula bits, int count) {
  return (bits + ((1 << (count - 1)) - 1) + ((bits >> count) & 1)) >> count;
}

// The nearest power of two's code, with ties going up. The least one is an f32's subnormal.
Formula PowerCode(Formula magnitude) {
  const Formula bits = magnitude.Bits();
  const Formula code = (bits + (1 << (kF32FractionBits - 1))) >> kF32FractionBits;
  const Formula in_range = Apply(Fn::kLe, {0x1p-127, magnitude}) & (magnitude < HUGE_VAL);
  return Select(in_range, Select(magnitude < 0x1.8p-127, 0, code), 0xff);
}

Formula CodeOf(Formula x, DType to) {
  const Formula magnitude = Magnitude(x);
  if (to == DType::kF8E8M0) return PowerCode(magnitude);
  const Formula bits = magnitude.Bits();
  const Formula is_nan = kF32Infinity < bits;
  const int width = BitWidth(to);
  const Formula sign = (x.Bits() >> (32 - width)) & (1 << (width - 1));
  if (to == DType::kBF16) return Select(is_nan, 0x7fc0, DropBits(bits, 16)) | sign;

  const SmallFloat& format = FormatOf(to);
  const Formula normal =
      DropBits(bits - ((kF32Bias - format.bias) << kF32FractionBits), format.dropped_bits());
  // The last place of this number is the format's least.
  const double shifter = std::ldexp(1, 1 - format.bias + format.dropped_bits());
  const Formula subnormal = (magnitude + shifter).Bits() - x.Number(shifter).Bits();
  const Formula rounded = Select(magnitude < std::ldexp(1, 1 - format.bias), subnormal,
                                 AtMost(normal, format.overflow));
  const Formula code = Select(is_nan, format.nan, rounded);
  return format.nan == format.sign() ? Select(Equal(code, 0), code, code | sign) : code | sign;
}

// An f32 that is the value if it can be, and else the odd one of its two neighbours. Rounding that
// to fewer bits is the same as rounding the value.
Formula RoundToOdd(Formula x) {
  if (x.dtype() == DType::kF32 || ByteSize(x.dtype()) <= 2) return x.To(DType::kF32);
  Formula wide = x.To(DType::kF64);
  if (IsInteger(x.dtype()) && ByteSize(x.dtype()) == 8) {
    constexpr int kBeyondF64 = 0x7ff;
    Formula odd = (x | ((x & kBeyondF64) + kBeyondF64)) & ~kBeyondF64;
    wide = Select(Magnitude(wide) < 0x1p53, wide, odd.To(DType::kF64));
  }
  Formula nearest = wide.To(DType::kF32);
  Formula back = nearest.To(DType::kF64);
  Formula truncated = Select(Magnitude(wide) < Magnitude(back), nearest.Bits() - 1, nearest.Bits());
  return Select(Equal(back, wide), truncated, truncated | 1).As(DType::kF32);
}

Formula Narrow(Formula x, DType to) {
  Ensure(to != DType::kString, "a string cannot be converted");
  if (to == DType::kF16) return RoundToOdd(x).To(to);
  if (IsFloat(to)) return CodeOf(RoundToOdd(x), to).To(CodeType(to)).As(to);
  // Unlike the whole integers, these wrap even from a float.
  const Formula integer = IsFloat(x.dtype()) ? x.To(DType::kI32) : x;
  return (integer.To(DType::kI8) & ((1 << BitWidth(to)) - 1)).As(to);
}

}  // namespace

const Value* Convert(Builder& b, const Value* x, DType to) {
  if (x->dtype() == to) return x;
  if (const auto* constant = x->From<Constant>();
      constant != nullptr && !IsFloat(x->dtype()) && IsStorageOnly(x->dtype())) {
    // The steps fold in a region of their own, so that each does not keep a copy of the weights.
    Region steps;
    Builder apart(steps);
    const Formula bytes = Widen({apart, apart.Literal(constant->value)});
    return Convert(b, b.Emit(bytes.value()->producer->op, {}), to);
  }
  Formula from = IsStorageOnly(x->dtype()) ? Widen({b, x}) : Formula(b, x);
  return (IsStorageOnly(to) ? Narrow(from, to) : from.To(to)).value();
}

}  // namespace sylvite
