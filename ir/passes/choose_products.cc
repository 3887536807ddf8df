#include "ir/passes/choose_products.h"

#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "ir/passes/byte_products.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/patterns.h"
#include "ir/passes/skip_zero_points.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

bool IsNarrowProduct(const Node& node) {
  return IsProduct(node.op) && node.output()->dtype() == DType::kI32 && RangeOf(node.inputs[0]) &&
         RangeOf(node.inputs[1]);
}

// The first integer instruction that suits the product, or null. `why` says what is wrong with the
// last that was passed over.
const Dot* Choose(const Node& node, std::span<const Dot> dots, std::string& why) {
  const Value* weights = node.inputs[1];
  if (!IsMadeOfConstants(Unbroadcast(weights))) {
    why = "its right operand is not constant";
    return nullptr;
  }
  const int64_t depth = weights->shape().end()[-2].constant().value_or(1);
  const int64_t magnitude = MagnitudeOf(weights);
  why = "the target has no instruction for narrow integers";
  for (const Dot& dot : dots) {
    if (dot.sum != DType::kI32) continue;
    if (depth % dot.terms != 0) {
      why = std::format("{} needs a multiple of {} input channels for each result", dot.name,
                        dot.terms);
    } else if (dot.weight_limit && magnitude > *dot.weight_limit) {
      why = std::format("{} is exact only for weights within {} of zero", dot.name,
                        *dot.weight_limit);
    } else if (ByteSize(dot.left) == 1 && !MatchByteProduct(node.op, node.inputs)) {
      why = std::format("{} needs bytes with one zero point, and weights that fit i8", dot.name);
    } else {
      return &dot;
    }
  }
  return nullptr;
}

// Where floats are exact, they are faster than a plain 32-bit multiplication.
bool SuitsFloats(const Node& node) {
  const Value *left = node.inputs[0], *right = node.inputs[1];
  return !FavoursIntegers(right) &&
         MostSum(node.op, right, MagnitudeOf(left) * MagnitudeOf(right)) <= kExactInF32;
}

// An operand that was widened to i32, widened to f32 instead.
const Value* AsFloats(Builder& b, const Value* operand) {
  if (IsViewed(operand)) return b.Emit(operand->producer->op, {AsFloats(b, operand->operand())});
  return b.Emit(Cast{DType::kF32},
                {operand->From<Cast>() != nullptr ? operand->operand() : operand});
}

const Value* Multiply(Builder& b, Op op, const Values& inputs, const Dot& dot) {
  if (dot.terms > 1) {
    auto* conv = std::get_if<Conv>(&op);
    (conv != nullptr ? conv->dot : std::get<MatMul>(op).dot) = dot.name;
  }
  if (ByteSize(dot.left) > 1) return b.Emit(op, inputs);
  return MultiplyBytes(b, op, MatchByteProduct(op, inputs).value(), inputs[1], dot.left);
}

// Without an instruction for four bytes at once, floats are exact, and faster than 32-bit integers.
const Value* MultiplyBlocks(Builder& b, BlockMatMul op, Values inputs, std::span<const Dot> dots) {
  const auto dot = std::ranges::find_if(dots, [&](const Dot& each) {
    return each.terms == 4 && ByteSize(each.left) == 1 &&
           (1 << op.bits) <= each.weight_limit.value_or(UINT8_MAX + 1);
  });
  if (dot != dots.end()) {
    op.dot = dot->name;
  } else {
    inputs[0] = b.Emit(Cast{DType::kF32}, {inputs[0]});
  }
  return b.Emit(op, inputs);
}

}  // namespace

Graph ChooseProducts(const Graph& graph, std::span<const Dot> dots, Remarks& remarks) {
  std::unordered_map<const Node*, const Dot*> chosen;
  std::unordered_set<const Node*> in_floats, flipped;
  ForEachNode(graph.body, [&](const Node& node) {
    if (!IsNarrowProduct(node)) return;
    std::string why;
    const Dot* dot = Choose(node, dots, why);
    if (dot == nullptr && SuitsFloats(node)) in_floats.insert(&node);
    if (dot == nullptr || dot != &*std::ranges::find(dots, DType::kI32, &Dot::sum)) {
      const std::string_view way = dot != nullptr              ? dot->name
                                   : in_floats.contains(&node) ? "exact f32"
                                                               : "plain i32";
      remarks[std::format("A quantised product is computed with {}: {}.", way, why)].push_back(
          node.origin);
    }
    if (dot == nullptr) return;
    chosen[&node] = dot;
    if (ByteSize(dot->left) > 1) return;
    // Bytes of the wrong sign are stored flipped, and whatever else reads them flips them back.
    const Value* bytes = MatchByteProduct(node.op, node.inputs).value().bytes;
    if (bytes->dtype() != dot->left) flipped.insert(bytes->producer);
  });
  const auto apply = [&](Builder& b, const Node& node,
                         const Values& inputs) -> std::optional<Values> {
    if (flipped.contains(&node) && IsElementwise(node.op))
      return Values{Flip(b, Flip(b, b.Emit(node.op, inputs)))};
    if (node.As<BlockMatMul>() != nullptr && inputs[0]->dtype() == DType::kI8)
      return Values{MultiplyBlocks(b, *node.As<BlockMatMul>(), inputs, dots)};
    if (chosen.contains(&node)) return Values{Multiply(b, node.op, inputs, *chosen.at(&node))};
    if (in_floats.contains(&node)) {
      const Value* sums = b.Emit(node.op, {AsFloats(b, inputs[0]), AsFloats(b, inputs[1])});
      return Values{b.Emit(Cast{DType::kI32}, {sums})};
    }
    const bool wants_floats =
        node.op == Op(Cast{DType::kF32}) && in_floats.contains(node.inputs[0]->producer);
    return wants_floats ? std::optional(Values{AsFloats(b, inputs[0])}) : std::nullopt;
  };
  // This comes last, since it hides the ranges of the integers.
  return SkipZeroPoints(Rewrite(graph, apply));
}

}  // namespace sylvite
