#include "ir/passes/skip_zero_points.h"

#include <optional>

#include "ir/fold.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"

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

// Quantising clamps a float, rounds it into the low bits of a sum, adds the zero point and narrows.
// Where `centered` only widens that and takes the zero point off, this gives the bits of the sum.
const Value* BeforeZeroPoint(const Value* centered) {
  if (!Is(centered, Fn::kSub) || centered->dtype() != DType::kI32 ||
      centered->operand()->From<Cast>() == nullptr)
    return nullptr;
  const Value* stored = centered->operand()->operand();
  if (stored->From<Cast>() == nullptr || !Is(stored->operand(), Fn::kAdd)) return nullptr;
  const Value* bits = stored->operand()->operand();
  const std::optional<Tensor> zero = KnownSplat(centered->operand(1));
  if (!zero || zero != KnownSplat(stored->operand()->operand(1)) ||
      bits->From<Bitcast>() == nullptr || !Is(bits->operand(), Fn::kAdd)) {
    return nullptr;
  }
  const std::optional<Tensor> shifter = KnownSplat(bits->operand()->operand(1));
  const Value* clamped = bits->operand()->operand();
  const std::optional<double> most = BoundOf(clamped, /*is_upper=*/true);
  const std::optional<double> least =
      most ? BoundOf(clamped->operand(1), /*is_upper=*/false) : std::nullopt;
  if (!shifter || shifter->dtype() != DType::kF32 || shifter->DoubleAt(0) != 0x1.8p23 || !least ||
      (stored->dtype() != DType::kU8 && stored->dtype() != DType::kI8))
    return nullptr;
  const double lowest = (stored->dtype() == DType::kI8 ? INT8_MIN : 0) - zero->DoubleAt(0);
  return lowest <= *least && *least <= *most && *most <= lowest + UINT8_MAX ? bits : nullptr;
}

}  // namespace

Graph SkipZeroPoints(const Graph& graph) {
  Users users = FindUsers(graph.body);
  // Where the bytes are read as they are too, they are the cheapest form to keep.
  auto is_sole_reader = [&](const Value* centered) {
    const Value* wide = centered->operand();
    return users[wide].size() == 1 && users[wide->operand()].size() == 1;
  };
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const bool applies = node.op == Op(Cast{DType::kI16}) &&
                         BeforeZeroPoint(node.inputs[0]) != nullptr &&
                         is_sole_reader(node.inputs[0]);
    const Value* bits = applies ? BeforeZeroPoint(inputs[0]) : nullptr;
    return bits != nullptr ? std::optional(builder.EmitAll(node.op, {bits})) : std::nullopt;
  });
}

}  // namespace sylvite
