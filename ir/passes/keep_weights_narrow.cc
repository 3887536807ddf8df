#include "ir/passes/keep_weights_narrow.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/block_matrix.h"
#include "ir/evaluate.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/patterns.h"
#include "ir/passes/tables.h"
#include "ir/rewrite.h"
#include "ir/strided.h"

namespace sylvite {
namespace {

// Smaller matrices would gain less than their panels waste.
constexpr int64_t kFewestWeights = 4096;

// (codes - zeros) * scales, all of them constant and in one shape.
struct Dequantized {
  const Value* floats;
  Tensor codes;                 // Bytes.
  const Value *zeros, *scales;  // Before they are broadcast.
};

std::optional<Dequantized> MatchDequantized(const Value* floats) {
  if (!IsDequantized(floats) || !Is(floats->operand()->operand(), Fn::kSub)) return std::nullopt;
  const Value* centered = floats->operand()->operand();
  if (centered->operand()->From<Cast>() == nullptr) return std::nullopt;
  const Tensor* codes = StoredConstant(centered->operand()->operand());
  const Value* zeros = Unbroadcast(centered->operand(1));
  const Value* scales = Unbroadcast(floats->operand(1));
  if (codes == nullptr || ByteSize(codes->dtype()) != 1 || !IsMadeOfConstants(zeros) ||
      StoredConstant(scales) == nullptr)
    return std::nullopt;
  return Dequantized{floats, *codes, zeros, scales};
}

// Where the columns, blocks and terms of a matrix lie among the axes of a Dequantized.
struct Arrangement {
  int64_t columns, blocks, block;
  bool columns_first;

  Shape shape() const {
    return columns_first ? Shape{columns, blocks, block} : Shape{blocks, block, columns};
  }
};

// `matrix` is [depth, columns], as a view of the floats.
std::optional<Arrangement> Arrange(const Dequantized& weights, const Strided& matrix) {
  Ints extents = weights.codes.extents();
  std::erase(extents, 1);
  const bool columns_first = matrix.strides[0] == 1;
  if (extents.size() < 2 || extents.size() > 3 || matrix.offset != 0) return std::nullopt;
  const int64_t columns = columns_first ? extents.front() : extents.back();
  const int64_t block = extents[extents.size() - (columns_first ? 1 : 2)];
  const int64_t depth = weights.codes.count() / columns;
  const Shape strides = columns_first ? Shape{1, depth} : Shape{columns, 1};
  if (matrix.shape[1] != columns || matrix.strides != strides) return std::nullopt;
  return Arrangement{columns, depth / block, block, columns_first};
}

// A zero or a scale as [columns, blocks], if it is the same throughout each block.
std::optional<Tensor> PerBlock(const Tensor& parameter, const Dequantized& weights,
                               const Arrangement& arrangement, int64_t blocks) {
  const Strided spread =
      ApplyView(Dense(parameter.type().shape), Broadcast{weights.floats->shape()}).value();
  const std::optional<Strided> view = ApplyView(spread, Reshape{arrangement.shape()});
  if (!view) return std::nullopt;
  Ints strides = StaticExtents(view->strides).value();
  if (!arrangement.columns_first) std::ranges::rotate(strides, strides.begin() + 2);
  if (strides[2] != 0) return std::nullopt;
  return parameter.Strided({arrangement.columns, blocks}, {strides[0], strides[1]}, 0);
}

// `matrix` is as for Arrange.
std::optional<BlockMatrix> Pack(const Dequantized& weights, const Strided& matrix,
                                bool only_if_gainful) {
  const std::optional<Arrangement> arrangement = Arrange(weights, matrix);
  if (!arrangement || !matrix.shape[0].constant() || weights.codes.count() < kFewestWeights)
    return std::nullopt;
  const Tensor zeros = Evaluated(weights.zeros);
  const Interval of_codes = RangeOf(weights.codes), of_zeros = RangeOf(zeros);
  const int64_t least = std::min(of_codes.min, of_zeros.min);
  const int64_t span = std::max(of_codes.max, of_zeros.max) - least;
  BlockMatrix::Form form = {span < 4    ? 2
                            : span < 16 ? 4
                                        : 8,
                            arrangement->block, matrix.shape[0].offset(), arrangement->columns};
  if (arrangement->blocks == 1) form.block = RoundUp(form.block, 32 / form.bits).offset();
  // With one scale for each column, a plain product reads bytes as they are.
  const bool gains = arrangement->blocks > 1 || form.bits < 8;
  if (span > UINT8_MAX || !form.CanPack() || (only_if_gainful && !gains)) return std::nullopt;

  const auto scales =
      PerBlock(*StoredConstant(weights.scales), weights, *arrangement, form.blocks());
  const auto shifted = PerBlock(zeros, weights, *arrangement, form.blocks());
  if (!scales || !shifted) return std::nullopt;
  Tensor zero_codes(DType::kU8, shifted->extents());
  for (int64_t i = 0; i < zero_codes.count(); ++i)
    zero_codes.mutable_data<uint8_t>()[i] = static_cast<uint8_t>(shifted->IntAt(i) - least);
  const Ints strides = StaticExtents(matrix.strides).value();
  const auto read = [&](int64_t column, std::span<uint8_t> codes) {
    const uint8_t* first = weights.codes.data<uint8_t>() + column * strides[1];
    for (int64_t k = 0; k < std::ssize(codes); ++k)
      codes[k] = static_cast<uint8_t>(first[k * strides[0]] - least);
  };
  return BlockMatrix(form, read, *scales, zero_codes);
}

// The value as a view of dequantised weights, past any rounding of those to halves.
std::optional<std::pair<Dequantized, Strided>> FindWeights(const Value* value) {
  std::vector<const Op*> views;
  for (; IsViewed(value) || IsWidenedHalf(value) ||
         (value->From<Cast>() != nullptr && value->dtype() == DType::kF16);
       value = value->operand()) {
    if (IsViewed(value)) views.push_back(&value->producer->op);
  }
  const std::optional<Dequantized> weights = MatchDequantized(value);
  if (!weights) return std::nullopt;
  std::optional<Strided> view = Dense(value->shape());
  for (; view && !views.empty(); views.pop_back()) view = ApplyView(*view, *views.back());
  return view ? std::optional(std::pair(*weights, *view)) : std::nullopt;
}

const Value* MultiplyPacked(Builder& b, const Value* left, const Value* right) {
  auto found = FindWeights(right);
  if (!found) return nullptr;
  auto& [weights, view] = *found;
  for (; view.shape.size() > 2; view.shape.erase(view.shape.begin())) {
    if (view.strides[0] != 0) return nullptr;
    view.strides.erase(view.strides.begin());
  }
  // Integers on both sides, with a scale for each column, make a faster product than this.
  const bool has_blocks = Arrange(weights, view).value_or(Arrangement{}).blocks > 1;
  if (IsDequantized(left) && !has_blocks) return nullptr;
  const std::optional<BlockMatrix> matrix = Pack(weights, view, /*only_if_gainful=*/true);
  return matrix ? matrix->Multiply(b, left, /*may_round_left=*/false) : nullptr;
}

const Value* GatherPacked(Builder& b, const Gather& gather, const Values& inputs) {
  const std::optional<TableLookup> lookup = MatchTableLookup(gather, inputs);
  const auto found = lookup ? FindWeights(lookup->table) : std::nullopt;
  if (!found) return nullptr;
  const auto& [weights, view] = *found;
  const Strided by_columns = {{view.shape.back(), view.shape[gather.axis]},
                              {view.strides.back(), view.strides[gather.axis]},
                              view.offset};
  const std::optional<BlockMatrix> matrix = Pack(weights, by_columns, /*only_if_gainful=*/false);
  return matrix ? lookup->From(b, *matrix) : nullptr;
}

// Whether only products read the value, and as their weights.
bool IsOnlyMultiplied(const Value* value, const Users& users) {
  return std::ranges::all_of(users.at(value), [&](const Node* user) {
    if (user == nullptr) return false;
    return IsView(user->op) ? IsOnlyMultiplied(user->output(), users)
                            : IsProduct(user->op) && user->inputs[0] != value;
  });
}

Graph WidenOtherHalves(const Graph& graph) {
  const Users users = FindUsers(graph.body);
  return Rewrite(graph, [&](Builder& b, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.As<Cast>() != nullptr && IsWidenedHalf(node.output()) &&
        inputs[0]->From<Constant>() != nullptr && !IsOnlyMultiplied(node.output(), users))
      outputs = Values{b.Literal(EvaluateOp(node.op, {inputs[0]->From<Constant>()->value}))};
    return outputs;
  });
}

}  // namespace

Graph KeepWeightsNarrow(const Graph& graph) {
  return WidenOtherHalves(Rewrite(graph, [](Builder& b, const Node& node, const Values& inputs) {
    const Value* result = nullptr;
    if (node.As<MatMul>() != nullptr && inputs[0]->dtype() == DType::kF32)
      result = MultiplyPacked(b, inputs[0], inputs[1]);
    if (const auto* gather = node.As<Gather>()) result = GatherPacked(b, *gather, inputs);
    return result != nullptr ? std::optional(Values{result}) : std::nullopt;
  }));
}

}  // namespace sylvite
