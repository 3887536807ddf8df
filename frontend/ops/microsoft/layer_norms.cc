#include "frontend/ops/importers.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layer_norm.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/float_importers.h"
#include "frontend/ops/microsoft/parts.h"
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

}  // namespace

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
    by_position = Narrow(b, by_position, 0, 0, tokens[1]);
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
