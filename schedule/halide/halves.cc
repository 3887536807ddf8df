#include "schedule/halide/halves.h"

#include <cstdint>

namespace sylvite {
namespace {

using Halide::cast;
using Halide::Expr;
using Halide::reinterpret;

constexpr int kDroppedBits = 13;  // Of an f32's fraction.
constexpr int kBiasGap = 127 - 15;
constexpr int kF16Infinity = 0x7c00, kF32Infinity = 0x7f800000;

}  // namespace

Expr WidenHalf(const Expr& bits, DType dtype, bool in_hardware) {
  if (dtype == DType::kBF16) return reinterpret<float>(cast<uint32_t>(bits) << 16);
  if (in_hardware) return cast<float>(reinterpret(Halide::Float(16), bits));
  // The sign fills the top bits, so one mask does for it and the rest.
  const Expr code = cast<int32_t>(reinterpret<int16_t>(bits));
  const Expr moved = (code << kDroppedBits) & static_cast<int32_t>(0x8fffffff);
  // The product undoes the smaller bias, for subnormals too.
  return Halide::select((code & kF16Infinity) == kF16Infinity,
                        reinterpret<float>(moved | kF32Infinity),
                        reinterpret<float>(moved) * 0x1p112F);
}

Expr RoundToF16(const Expr& x, bool in_hardware) {
  // Without the product, Halide would merge a cast from f64 into this one, and so skip a rounding.
  if (in_hardware) return reinterpret<uint16_t>(cast(Halide::Float(16), x * 1.0F));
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

}  // namespace sylvite
