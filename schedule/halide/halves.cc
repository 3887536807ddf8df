#include "schedule/halide/halves.h"

#include "schedule/halide/repairs/repairs.h"
#include "schedule/halide/scalar.h"
#include "targets/llvm/kernel_bitcode.h"

#include <cstdint>

namespace sylvite {
namespace {

using Halide::cast;
using Halide::Expr;
using Halide::reinterpret;

constexpr int kDroppedBits = 13;  // Of an f32's fraction.
constexpr int kBiasGap = 127 - 15;
constexpr int kF16Infinity = 0x7c00, kF32Infinity = 0x7f800000;

Expr AsHighBits(const Expr& bits) { return reinterpret<float>(cast<uint32_t>(bits) << 16); }
Expr HighBitsOf(const Expr& x) { return cast<uint16_t>(reinterpret<uint32_t>(x) >> 16); }

// a + b if f32 holds that, and else the odd one of its two neighbours. Rounding that to f16 is the
// same as rounding the sum. Knuth's steps give what was lost.
Expr SumRoundedToOdd(const Expr& a, const Expr& b) {
  const Expr sum = a + b, part_of_b = sum - a;
  const Expr lost = (a - (sum - part_of_b)) + (b - part_of_b);
  const Expr bits = reinterpret<uint32_t>(sum);
  const Expr went_up = (bits ^ reinterpret<uint32_t>(lost)) >> 31;
  return reinterpret<float>(Halide::select(lost < 0 || lost > 0, (bits - went_up) | 1, bits));
}

}  // namespace

Expr WidenHalf(const Expr& bits, DType dtype, const Isa& isa) {
  if (dtype == DType::kBF16) return AsHighBits(bits);
  if (isa.half_dot() != nullptr) return TakeHalfStep(AsHighBits(bits), HalfStep::kWiden);
  if (isa.converts_f16) return cast<float>(reinterpret(Halide::Float(16), bits));
  // The sign fills the top bits, so one mask does for it and the rest.
  const Expr code = cast<int32_t>(reinterpret<int16_t>(bits));
  const Expr moved = (code << kDroppedBits) & static_cast<int32_t>(0x8fffffff);
  // The product undoes the smaller bias, for subnormals too.
  return Halide::select((code & kF16Infinity) == kF16Infinity,
                        reinterpret<float>(moved | kF32Infinity),
                        reinterpret<float>(moved) * 0x1p112F);
}

Expr RoundToF16(const Expr& x, const Isa& isa) {
  if (isa.half_dot() != nullptr) return HighBitsOf(TakeHalfStep(x, HalfStep::kRound));
  // Without the product, Halide would merge a cast from f64 into this one, and so skip a rounding.
  if (isa.converts_f16) return reinterpret<uint16_t>(cast(Halide::Float(16), x * 1.0F));
  const Expr magnitude = reinterpret<uint32_t>(x) & 0x7fffffff;
  const Expr to_even = ((1 << (kDroppedBits - 1)) - 1) + ((magnitude >> kDroppedBits) & 1);
  const Expr normal = (magnitude - (kBiasGap << 23) + to_even) >> kDroppedBits;
  // The last place of 0.5 is the least f16.
  const Expr subnormal = reinterpret<uint32_t>(reinterpret<float>(magnitude) + 0.5F) & 0x7ff;
  const Expr code =
      Halide::select(magnitude > kF32Infinity, 0x7e00, magnitude < ((kBiasGap + 1) << 23),
                     subnormal, Halide::min(normal, kF16Infinity));
  return cast<uint16_t>(code | ((reinterpret<uint32_t>(x) >> 16) & 0x8000));
}

Expr MultiplyAddHalves(const Expr& a, const Expr& b, const Expr& sum, const Isa& isa) {
  const auto wide = [&](const Expr& bits) { return WidenHalf(bits, DType::kF16, isa); };
  if (isa.half_dot() == nullptr)
    return RoundToF16(SumRoundedToOdd(wide(a) * wide(b), wide(sum)), isa);  // The product is exact.
  const Expr result = ApplyFn(Fn::kFma, {wide(a), wide(b), wide(sum)});
  return HighBitsOf(TakeHalfStep(result, HalfStep::kRoundExact));
}

}  // namespace sylvite
