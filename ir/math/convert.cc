// f16 and bf16, by way of f32 and integer operations.

#include "ir/math.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

constexpr int kF32Infinity = 0x7f800000;
constexpr int kF16Infinity = 0x7c00;
constexpr int kF16DroppedBits = 23 - 10;
constexpr int kF16BiasGap = 127 - 15;

Formula Widen(Formula x) {
  Formula bits = x.Bits().To(DType::kI32);
  if (x.dtype() == DType::kBF16) return (bits << 16).As(DType::kF32);
  // The sign fills the top four bits, of which one stays. The product undoes the smaller bias, for
  // subnormals too.
  Formula moved = (bits << kF16DroppedBits) & ~0x70000000;
  Formula finite = moved.As(DType::kF32) * 0x1p112;
  Formula special = (moved | kF32Infinity).As(DType::kF32);
  return Select(Equal(bits & kF16Infinity, kF16Infinity), special, finite);
}

// To nearest, with ties to even.
Formula DropBits(Formula bits, int count) {
  return (bits + ((1 << (count - 1)) - 1) + ((bits >> count) & 1)) >> count;
}

Formula Narrow(Formula x, DType to) {
  Formula magnitude = Magnitude(x);
  Formula bits = magnitude.Bits();
  Formula rounded = DropBits(bits, 16);
  if (to == DType::kF16) {
    Formula normal = DropBits(bits - (kF16BiasGap << 23), kF16DroppedBits);
    // The last place of 0.5 is the least f16.
    Formula subnormal = (magnitude + 0.5).Bits() - x.Number(0.5).Bits();
    rounded = Select(magnitude < 0x1p-14, subnormal, AtMost(normal, kF16Infinity));
  }
  int nan = to == DType::kF16 ? 0x7e00 : 0x7fc0;
  Formula sign = (x.Bits() >> 16) & 0x8000;
  return (Select(kF32Infinity < bits, nan, rounded) | sign).To(DType::kI16).As(to);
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

}  // namespace

const Value* Convert(Builder& b, const Value* x, DType to) {
  if (x->dtype() == to) return x;
  Formula from = IsStorageOnly(x->dtype()) ? Widen({b, x}) : Formula(b, x);
  return (IsStorageOnly(to) ? Narrow(RoundToOdd(from), to) : from.To(to)).value();
}

}  // namespace sylvite
