#include "frontend/ops/elementwise/convert.h"

#include <algorithm>
#include <cmath>

#include "frontend/file/element_type.h"
#include "frontend/ops/layers.h"
#include "ir/math.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

bool IsFloat8(DType dtype) { return IsFloat(dtype) && BitWidth(dtype) == 8; }

double LargestFinite(DType float8) {
  Tensor code(float8, {});
  double largest = 0;
  for (int bits = 0; bits < 256; ++bits) {
    *code.mutable_data<uint8_t>() = static_cast<uint8_t>(bits);
    if (std::isfinite(code.DoubleAt(0))) largest = std::max(largest, code.DoubleAt(0));
  }
  return largest;
}

// Gives an f64, among which no power that matters is subnormal.
const Value* RoundToPowerOfTwo(Builder& b, const Value* x, bool up) {
  constexpr int64_t kFraction = (int64_t{1} << 52) - 1;
  const Formula wide = Magnitude({b, Convert(b, x, DType::kF64)});
  const Formula power = ((wide.Bits() + (up ? kFraction : 0)) & ~kFraction).As(DType::kF64);
  // What is out of range stays so.
  return Select((0x1p-127 < wide) & (wide < HUGE_VAL), power, wide).value();
}

}  // namespace

const Value* ConvertSaturating(Builder& b, const Value* x, DType to) {
  if (!IsFloat8(to)) return Convert(b, x, to);
  const bool fits_f32 = x->dtype() == DType::kF32 || ByteSize(x->dtype()) <= 2;
  const Formula wide(b, Convert(b, x, fits_f32 ? DType::kF32 : DType::kF64));
  const double largest = LargestFinite(to);
  const Formula raised =
      to == DType::kF8E8M0 ? AtLeast(Magnitude(wide), 1 / largest) : AtLeast(wide, -largest);
  return Convert(b, AtMost(raised, largest).value(), to);
}

const Value* ConvertAsNodeSays(NodeContext& node, const Value* x, DType to) {
  Builder& b = node.builder();
  const std::string mode = ReadOneOf(node, "round_mode", {"up", "down", "nearest"});
  if (to == DType::kF8E8M0 && mode != "nearest") x = RoundToPowerOfTwo(b, x, mode == "up");
  return node.Flag("saturate") ? ConvertSaturating(b, x, to) : Convert(b, x, to);
}

Values ImportBitCast(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const DType to = FromOnnxType(node.Get<int64_t>("to"));
  if (to == DType::kString || BitWidth(to) != BitWidth(x->dtype())) {
    throw UserError("the bits of {} cannot be read as {}", ToString(x->dtype()), ToString(to));
  }
  // A bool's bits are those of the byte 0 or 1.
  auto as_bits = [](DType dtype) { return dtype == DType::kBool ? DType::kU8 : dtype; };
  return {Convert(b, b.Emit(Bitcast{as_bits(to)}, {Convert(b, x, as_bits(x->dtype()))}), to)};
}

}  // namespace sylvite
