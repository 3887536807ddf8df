#include "ir/passes/quantizing.h"

#include <cmath>

#include "ir/fold.h"
#include "ir/passes/patterns.h"

namespace sylvite {
namespace {

// The bound that `clamped` has, if it is `select(x < bound, x, bound)` or `select(bound < x, x,
// bound)`.
std::optional<double> BoundOf(const Value* clamped, bool is_upper) {
  if (!Is(clamped, Fn::kSelect) || !Is(clamped->operand(), Fn::kLt)) return std::nullopt;
  const Value* test = clamped->operand();
  const std::optional<Tensor> bound = KnownSplat(clamped->operand(2));
  if (!bound || test->operand(is_upper ? 0 : 1) != clamped->operand(1) ||
      test->operand(is_upper ? 1 : 0) != clamped->operand(2)) {
    return std::nullopt;
  }
  return bound->DoubleAt(0);
}

}  // namespace

std::optional<Quantizing> MatchQuantizing(const Value* bytes) {
  if (!IsByte(bytes) || bytes->From<Cast>() == nullptr || !Is(bytes->operand(), Fn::kAdd))
    return std::nullopt;
  const Value* bits = bytes->operand()->operand();
  const std::optional<Tensor> zero = KnownSplat(bytes->operand()->operand(1));
  if (!zero || bits->dtype() != DType::kI32 || bits->From<Bitcast>() == nullptr ||
      !Is(bits->operand(), Fn::kAdd))
    return std::nullopt;
  const std::optional<Tensor> shifter = KnownSplat(bits->operand()->operand(1));
  const Value* clamped = bits->operand()->operand();
  const std::optional<double> most = BoundOf(clamped, /*is_upper=*/true);
  const std::optional<double> least =
      most ? BoundOf(clamped->operand(1), /*is_upper=*/false) : std::nullopt;
  if (!shifter || shifter->DoubleAt(0) != kRoundingShifter || !least || !most) return std::nullopt;
  const double lowest = (bytes->dtype() == DType::kI8 ? INT8_MIN : 0) - zero->DoubleAt(0);
  const bool fits = lowest <= *least && *least <= *most && *most <= lowest + UINT8_MAX;
  if (!fits || *least != std::trunc(*least) || *most != std::trunc(*most)) return std::nullopt;
  return Quantizing{clamped->operand(1)->operand(1), bits, static_cast<int64_t>(*least),
                    static_cast<int64_t>(*most), zero->IntAt(0)};
}

const Value* Spell(Builder& b, const Quantizing& form, DType dtype) {
  const auto number = [&](double value) {
    return b.BroadcastTo(b.Scalar(DType::kF32, value), form.steps->shape());
  };
  const Value *least = number(static_cast<double>(form.least)),
              *most = number(static_cast<double>(form.most));
  const Value* raised =
      b.Apply(Fn::kSelect, {b.Apply(Fn::kLt, {least, form.steps}), form.steps, least});
  const Value* clamped = b.Apply(Fn::kSelect, {b.Apply(Fn::kLt, {raised, most}), raised, most});
  const Value* bits =
      b.Emit(Bitcast{DType::kI32}, {b.Apply(Fn::kAdd, {clamped, number(kRoundingShifter)})});
  return b.Emit(Cast{dtype}, {b.Apply(Fn::kAdd, {bits, b.IntScalar(DType::kI32, form.zero)})});
}

}  // namespace sylvite
