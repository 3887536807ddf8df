#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/nn/layer_norm.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

namespace sylvite::microsoft {
namespace {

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

// `as_floats` takes elements of the input with that index.
Values Embed(NodeContext& node, DType stored, const Value* position_ids,
             const std::function<const Value*(const Value*, size_t index)>& as_floats) {
  Builder& b = node.builder();
  const Shape tokens = WithRank(node.input(0), 2, "input_ids")->shape();
  const Dim width = WithRank(node.input(2), 2, "word_embedding")->shape()[1];
  auto table = [&](size_t index, std::string_view what) {
    const Value* value = WithRank(node.input(index), 2, what);
    return WithShape(b, value, {value->shape()[0], width}, what);
  };

  const Value* by_position = table(3, "position_embedding");
  if (position_ids != nullptr) {
    by_position = LookUp(b, by_position, BroadcastOnto(b, position_ids, tokens));
  } else {
    b.RequireAtMost(tokens[1], by_position->shape()[0],
                    "the sequence is longer than position_embedding");
    by_position = Narrow(b, by_position, 0, 0, tokens[1]);
  }
  const Value* sum = b.Apply(
      Fn::kAdd, {as_floats(LookUp(b, node.input(2), node.input(0)), 2), as_floats(by_position, 3)});
  if (node.input(1) != nullptr || node.input(4) != nullptr) {
    const Value* ids = WithShape(b, node.input(1), tokens, "segment_ids");
    sum = b.Apply(Fn::kAdd, {sum, as_floats(LookUp(b, table(4, "segment_embedding"), ids), 4)});
  }
  const Normalized result =
      Normalize(node, sum, 2, Mean::kRemoved, as_floats(PerChannel(node, 5, sum, "gamma"), 5),
                as_floats(PerChannel(node, 6, sum, "beta"), 6));

  const Value* lengths = b.BroadcastTo(b.IntScalar(DType::kI32, 0), {tokens[0]});
  if (const Value* mask = node.input(7)) {
    const Formula is_word = Equal(Formula(b, WithShape(b, mask, tokens, "the mask")), 1);
    lengths = b.Emit(Reduce{Fn::kAdd, 1}, {is_word.To(DType::kI32).value()});
    lengths = b.Emit(Reshape{{tokens[0]}}, {lengths});
  }
  return {Convert(b, result.y, stored), lengths, Convert(b, sum, stored)};
}

}  // namespace

Values ImportSkipLayerNormalization(NodeContext& node) { return ImportSkip(node, Mean::kRemoved); }

Values ImportSkipSimplifiedLayerNormalization(NodeContext& node) {
  return ImportSkip(node, Mean::kKept);
}

Values ImportEmbedLayerNormalization(NodeContext& node) {
  const DType stored = Widen(node, 2);
  node.Ignore("mask_index_type");  // The outputs say the same.
  return Embed(node, stored, node.input(8), [](const Value* x, size_t) { return x; });
}

Values ImportQEmbedLayerNormalization(NodeContext& node) {
  Builder& b = node.builder();
  // The five quantised inputs have their scales, and then their zero points, in the same order.
  auto dequantize = [&](const Value* x, size_t index) {
    auto parameter = [&](size_t first, std::string_view what) {
      const Value* given = node.input(first + index - 2);
      if (given == nullptr) throw UserError("{} is missing", what);
      return AsScalar(b, given, what);
    };
    return Dequantize(b, x, parameter(8, "a scale"), parameter(13, "a zero point")).value();
  };
  return Embed(node, DType::kF32, /*position_ids=*/nullptr, dequantize);
}

}  // namespace sylvite::microsoft
