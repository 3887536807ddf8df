#include "ir/passes/read_in_place.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/fold.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// Up to so many rows, a transposing copy would cost more than the product. It is also the most
// heads that commonly share their keys.
constexpr int64_t kMostRowsInLanes = 8;
// A scaled copy of so few elements costs too little to round differently from the model.
constexpr int64_t kMostCopiedFreely = 4096;

Transpose SwapOfLastAxes(int rank) { return SwapWithNext(rank, rank - 2); }

// A right operand, as what lies in memory and the cheap steps from there.
struct Source {
  const Value* stored;
  bool is_transposed = false;
  const Value* scale = nullptr;  // One number.
  int64_t repeats = 1;           // Of each head, which is the axis before the matrix.
};

// Takes off a Reshape that merges the heads with an axis along which they were broadcast.
void FindRepeats(Builder& b, Source& source) {
  const Value* merged = source.stored;
  if (merged->rank() < 3 || merged->From<Reshape>() == nullptr ||
      merged->operand()->From<Broadcast>() == nullptr)
    return;
  Shape shape = merged->operand()->operand()->shape();
  Shape spread = merged->operand()->shape();
  if (std::ssize(shape) != merged->rank() + 1) return;
  const Dim repeats = std::exchange(spread.end()[-3], 1);
  if (spread != shape || !repeats.constant()) return;
  shape.erase(shape.end() - 3);
  Shape repeated = shape;
  repeated.end()[-3] = shape.end()[-3] * repeats;
  if (repeated != merged->shape()) return;
  source.stored = b.Emit(Reshape{shape}, {merged->operand()->operand()});
  source.repeats = repeats.offset();
}

Source FindSource(Builder& b, const Value* right) {
  Source source = {right};
  bool was_rounded = false;
  for (const Value*& value = source.stored; value->producer != nullptr; value = value->operand()) {
    if (value->producer->op == Op(SwapOfLastAxes(value->rank()))) {
      source.is_transposed = !source.is_transposed;
    } else if (Is(value, Fn::kMul) && source.scale == nullptr && KnownSplat(value->operand(1))) {
      source.scale = b.Literal(KnownSplat(value->operand(1)).value());
    } else if (value->producer->op == Op(Cast{DType::kF16})) {
      was_rounded = true;
    } else if (!IsWidenedHalf(value)) {
      break;
    }
  }
  // Many halves may skip a rounding after their scale, but f32 must not skip becoming halves.
  if (was_rounded && (source.stored->dtype() != DType::kF16 ||
                      ProvablyAtMost(right->type.count(), kMostCopiedFreely)))
    return {right};
  FindRepeats(b, source);
  return source;
}

// Whether neighbouring terms of a column are neighbours in memory.
bool LiesAlongSum(const Source& source) {
  const Value* value = source.stored;
  const int last = value->rank() - 1;
  const auto* transpose = value->From<Transpose>();
  return (transpose != nullptr ? transpose->order[source.is_transposed ? last : last - 1] == last
                               : source.is_transposed);
}

const Value* MultiplyFewRows(Builder& b, const Value* left, const Value* right) {
  const Source source = FindSource(b, right);
  const Dim rows = left->shape().end()[-2] * source.repeats;
  const Dim& columns = right->shape().back();
  // Attention with no cache has as many keys as queries, so both are few or both are many.
  const bool grows_with_rows = !columns.constant() && ExactDiv(rows, columns).has_value();
  const bool is_in_lanes = LiesAlongSum(source) && rows.range().min <= kMostRowsInLanes &&
                           !grows_with_rows && left->shape().back().range().max >= kReduceLanes;
  if (!is_in_lanes && source.repeats == 1) return nullptr;

  Shape shape = left->shape();
  shape.back() = columns;
  right = b.Emit(Cast{DType::kF32}, {source.stored});
  if (source.is_transposed) right = b.Emit(SwapOfLastAxes(right->rank()), {right});
  Shape grouped = right->shape();
  grouped.back() = grouped.end()[-2];
  grouped.end()[-2] = rows;
  MatMul op;
  if (is_in_lanes) op.in_lanes = IsLess(rows, kMostRowsInLanes + 1);
  const Value* product = b.Emit(op, {b.Emit(Reshape{grouped}, {left}), right});
  if (source.scale != nullptr) product = b.Apply(Fn::kMul, {product, source.scale});
  return b.Emit(Reshape{shape}, {product});
}

// A matrix times a column is that column's row times the matrix's transpose.
const Value* MultiplyByColumn(Builder& b, const Value* left, const Value* right) {
  if (left->From<Transpose>() != nullptr || left->shape().back().range().max < kReduceLanes)
    return nullptr;
  const Transpose swap = SwapOfLastAxes(left->rank());
  const Value* row = b.Emit(MatMul{.in_lanes = 1}, {b.Emit(swap, {right}), b.Emit(swap, {left})});
  return b.Emit(swap, {row});
}

}  // namespace

Graph ReadOperandsInPlace(const Graph& graph) {
  return Rewrite(graph, [](Builder& b, const Node& node, const Values& inputs) {
    const Value* product = nullptr;
    const bool is_plain = node.op == Op(MatMul{}) && inputs[0]->dtype() == DType::kF32 &&
                          !IsDequantized(inputs[0]) && !IsDequantized(inputs[1]);
    if (is_plain && inputs[1]->shape().back() == 1 && !IsWeight(inputs[0])) {
      product = MultiplyByColumn(b, inputs[0], inputs[1]);
    } else if (is_plain && !IsWeight(inputs[1])) {
      product = MultiplyFewRows(b, inputs[0], inputs[1]);
    }
    return product != nullptr ? std::optional(Values{product}) : std::nullopt;
  });
}

}  // namespace sylvite
