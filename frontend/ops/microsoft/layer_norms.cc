#include "frontend/element_type.h"
#include "frontend/ops/importers.h"
#include "frontend/ops/microsoft/float_importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/math.h"

namespace sylvite::microsoft {
namespace {

// The "simplified" operators divide by the root mean square, and leave the mean in.
enum class Mean : uint8_t { kRemoved, kKept };

struct Normalized {
  const Value *y, *mean, *inverse_deviation;
};

// Over the axes from `axis` on. The result has the scale's type, and `bias` may be null.
Normalized Normalize(NodeContext& node, const Value* x, int axis, Mean treatment,
                     const Value* scale, const Value* bias) {
  Builder& b = node.builder();
  const Shape outer = Subshape(x->shape(), 0, axis);
  const Dim length = Product(Subshape(x->shape(), axis, x->rank()));
  auto mean_of = [&](Formula value) {
    return Formula(b, DivideByCount(b, b.Emit(Reduce{Fn::kAdd, axis}, {value.value()}), length));
  };
  Formula rows(b, b.Emit(Reshape{Join({outer, {length}})}, {x}));
  const Value* mean = b.BroadcastTo(rows.Number(0).value(), Join({outer, {1}}));
  if (treatment == Mean::kRemoved) {
    mean = mean_of(rows).value();
    rows = rows - Formula(b, mean);
  }
  const double epsilon = node.Get<float>("epsilon");
  const Formula inverse = 1 / Apply(Fn::kSqrt, {mean_of(rows * rows) + epsilon});
  const Value* y =
      Convert(b, b.Emit(Reshape{x->shape()}, {(rows * inverse).value()}), scale->dtype());
  y = b.Apply(Fn::kMul, {y, BroadcastOnto(b, scale, x->shape())});
  if (bias != nullptr) y = b.Apply(Fn::kAdd, {y, BroadcastOnto(b, bias, x->shape())});
  const Reshape to_statistic{Join({outer, Shape(x->rank() - axis, 1)})};
  return {y, b.Emit(to_statistic, {mean}), b.Emit(to_statistic, {inverse.value()})};
}

Values ImportPlain(NodeContext& node, Mean treatment) {
  Builder& b = node.builder();
  const DType stored = Widen(node, 1);
  const DType stash = FromOnnxType(node.Get<int64_t>("stash_type"));
  if (!IsFloat(stash)) throw UserError("stash_type is {}, but must be a float", ToString(stash));
  const Value* x = stash == DType::kF64 ? Convert(b, node.input(0), stash) : node.input(0);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  const Normalized result = Normalize(node, x, axis, treatment, node.input(1), node.input(2));
  Values outputs = {Convert(b, result.y, stored)};
  if (treatment == Mean::kRemoved) outputs.push_back(Convert(b, result.mean, stash));
  outputs.push_back(Convert(b, result.inverse_deviation, stash));
  return outputs;
}

// Null stays null.
const Value* PerChannel(NodeContext& node, size_t index, const Value* x, std::string_view what) {
  const Value* value = node.input(index);
  return value == nullptr ? nullptr : WithShape(node.builder(), value, {x->shape().back()}, what);
}

Values ImportSkip(NodeContext& node, Mean treatment) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  const Value* x = node.input(0);
  RequireRank(x, 2, "the input");
  const bool has_beta = treatment == Mean::kRemoved;
  const Value* sum = b.Apply(Fn::kAdd, {x, BroadcastOnto(b, node.input(1), x->shape())});
  if (const Value* bias = PerChannel(node, has_beta ? 4 : 3, x, "the bias")) {
    sum = b.Apply(Fn::kAdd, {sum, bias});
  }
  const Normalized result =
      Normalize(node, sum, x->rank() - 1, treatment, PerChannel(node, 2, x, "gamma"),
                has_beta ? PerChannel(node, 3, x, "beta") : nullptr);
  return {Convert(b, result.y, stored), Convert(b, result.mean, DType::kF32),
          Convert(b, result.inverse_deviation, DType::kF32), Convert(b, sum, stored)};
}

}  // namespace

Values ImportLayerNormalization(NodeContext& node) { return ImportPlain(node, Mean::kRemoved); }

Values ImportSimplifiedLayerNormalization(NodeContext& node) {
  return ImportPlain(node, Mean::kKept);
}

Values ImportSkipLayerNormalization(NodeContext& node) { return ImportSkip(node, Mean::kRemoved); }

Values ImportSkipSimplifiedLayerNormalization(NodeContext& node) {
  return ImportSkip(node, Mean::kKept);
}

Values ImportEmbedLayerNormalization(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node, 2);
  node.Ignore("mask_index_type");  // The outputs say the same.
  const Shape tokens = WithRank(node.input(0), 2, "input_ids")->shape();
  const Dim width = WithRank(node.input(2), 2, "word_embedding")->shape()[1];
  auto table = [&](size_t index, std::string_view what) {
    const Value* value = WithRank(node.input(index), 2, what);
    return WithShape(b, value, {value->shape()[0], width}, what);
  };

  const Value* by_position = table(3, "position_embedding");
  if (const Value* ids = node.input(8)) {
    by_position = LookUp(b, by_position, BroadcastOnto(b, ids, tokens));
  } else {
    b.RequireAtMost(tokens[1], by_position->shape()[0],
                    "the sequence is longer than position_embedding");
    by_position = Part(b, by_position, 0, 0, tokens[1]);
  }
  const Value* sum = b.Apply(Fn::kAdd, {LookUp(b, node.input(2), node.input(0)), by_position});
  if (node.input(1) != nullptr || node.input(4) != nullptr) {
    const Value* ids = WithShape(b, node.input(1), tokens, "segment_ids");
    sum = b.Apply(Fn::kAdd, {sum, LookUp(b, table(4, "segment_embedding"), ids)});
  }
  const Normalized result =
      Normalize(node, sum, 2, Mean::kRemoved, PerChannel(node, 5, sum, "gamma"),
                PerChannel(node, 6, sum, "beta"));

  const Value* lengths = b.BroadcastTo(b.IntScalar(DType::kI32, 0), {tokens[0]});
  if (const Value* mask = node.input(7)) {
    const Formula is_word = Equal(Formula(b, WithShape(b, mask, tokens, "the mask")), 1);
    lengths = b.Emit(Reduce{Fn::kAdd, 1}, {is_word.To(DType::kI32).value()});
    lengths = b.Emit(Reshape{{tokens[0]}}, {lengths});
  }
  return {Convert(b, result.y, stored), lengths, Convert(b, sum, stored)};
}

}  // namespace sylvite::microsoft
