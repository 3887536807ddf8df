#include <algorithm>

#include "frontend/ops/heads.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/heads.h"
#include "frontend/ops/microsoft/importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite::microsoft {
namespace {

struct Heads {
  const Value *query, *key, *value;
};

// Where the mask hides a key, in a shape that broadcasts to that of the scores.
Formula Hidden(Builder& b, const Value* mask, const Shape& scores) {
  const Dim& batch = scores[0];
  if (mask->rank() == 2) {
    mask = BroadcastOnto(b, mask, {batch, scores[3]});
    return Formula(b, b.Emit(Reshape{{batch, 1, 1, scores[3]}}, {mask})) < 1;
  }
  if (mask->rank() == 3) {
    mask = WithShape(b, mask, {batch, scores[2], scores[3]}, "the mask");
    return Formula(b, b.Emit(Reshape{{batch, 1, scores[2], scores[3]}}, {mask})) < 1;
  }
  Refuse(mask->rank() != 1, std::format("a mask of rank {}", mask->rank()));
  // Each row's end. Then may come each row's start, or else offsets that only a GPU needs.
  const Dim length = mask->shape()[0];
  const Dim has_starts = IsEqual(length, 2 * batch);
  b.RequireAtMost(1, IsEqual(length, batch) + has_starts + IsEqual(length, 3 * batch + 2),
                  std::format("a mask of shape {} does not fit a batch of {}",
                              ToString(mask->shape()), ToString(batch)));
  auto per_row = [&](const Dim& first) {
    return Formula(b, AlongAxis(b, Narrow(b, mask, 0, first, batch), 0, 4)).To(DType::kI64);
  };
  const Formula keys = Positions(b, scores[3], 3, 4);
  const Formula past_end = Apply(Fn::kLe, {per_row(0), keys});
  if (has_starts == 0) return past_end;
  return past_end | (keys < per_row(has_starts * batch) * DimAs(b, has_starts, DType::kI64));
}

// Gives the output, and all keys and values so far. The last four operands may be null.
Values Attend(NodeContext& node, Heads heads, const Value* past_key, const Value* past_value,
              const Value* mask, const Value* bias) {
  Builder& b = node.builder();
  const Shape query = heads.query->shape();
  const Dim fresh = heads.key->shape()[2];
  auto shape_of = [&](const Dim& length, const Dim& size) {
    return Shape{query[0], query[1], length, size};
  };
  const Dim value_size = heads.value->shape()[3];
  const Value* key = WithShape(b, heads.key, shape_of(fresh, query[3]), "the key, by heads,");
  const Value* value =
      WithShape(b, heads.value, shape_of(fresh, value_size), "the value, by heads,");
  Dim past = 0;
  if (past_key != nullptr || past_value != nullptr) {
    past = WithRank(past_key, 4, "the past key")->shape()[2];
    past_key = WithShape(b, past_key, shape_of(past, query[3]), "the past key");
    past_value = WithShape(b, past_value, shape_of(past, value_size), "the past value");
    key = b.Emit(Concat{2}, {past_key, key});
    value = b.Emit(Concat{2}, {past_value, value});
  }

  Formula scores = Scores(b, heads.query, key, ReadScale(node));
  const Shape shape = scores.value()->shape();
  if (bias != nullptr) {
    scores = scores + Formula(b, BroadcastOnto(b, WithRank(bias, 4, "attention_bias"), shape));
  }
  const double penalty = node.Get<float>("mask_filter_value");
  if (mask != nullptr) scores = scores + Select(Hidden(b, mask, shape), penalty, scores.Number(0));
  if (node.Flag("unidirectional")) {
    b.RequireEqual(fresh, query[2], "unidirectional needs as many new keys as queries");
    const Formula own = Positions(b, shape[2], 2, 4) + DimAs(b, past, DType::kI64);
    scores = Exclude(scores, own < Positions(b, shape[3], 3, 4));
  }
  return {MergeHeads(b, MultiplyHeads(b, SoftmaxAlong(b, scores.value(), 3), value)), key, value};
}

// One of those that are packed as [batch, sequence, heads, count, head size], unsplit.
const Value* Unpack(Builder& b, const Value* packed, int64_t heads, int count, int index) {
  const Shape& shape = packed->shape();
  packed = WithShape(b, packed, {shape[0], shape[1], heads, count, shape[4]}, "a packed input");
  return b.Emit(Reshape{{shape[0], shape[1], heads * shape[4]}}, {Narrow(b, packed, 3, index, 1)});
}

// The optional inputs that Attention and QAttention have in different places.
struct Extras {
  const Value *mask, *past, *bias;
};

// The input times some of the weights' columns, which begin at `start`.
using Projection = std::function<const Value*(const Value* columns, const Dim& start)>;

// Attention whose first inputs are the tokens, the weights of all three projections, and their
// bias.
Values ProjectAndAttend(NodeContext& node, DType stored, const Extras& extras,
                        const Projection& multiply) {
  Builder& b = node.builder();
  Refuse(node.Flag("do_rotary"), "do_rotary");
  node.Ignore("rotary_embedding_dim");
  Refuse(node.Flag("past_present_share_buffer"), "past_present_share_buffer");
  const int64_t count = ReadCount(node, "num_heads");
  WithRank(node.input(0), 3, "the input");
  const Value* weights = WithRank(node.input(1), 2, "the weights");

  Shape widths(3, FloorDiv(weights->shape()[1], 3));
  if (const auto given = node.Find<Ints>("qkv_hidden_sizes"); given && !given->empty()) {
    auto is_count = [](int64_t width) { return width >= 1 && width <= kMaxDim; };
    if (given->size() != 3 || !std::ranges::all_of(*given, is_count)) {
      throw UserError("qkv_hidden_sizes must be three counts");
    }
    widths = ToShape(*given);
  }
  const Dim all = widths[0] + widths[1] + widths[2];
  weights = WithShape(b, weights, {weights->shape()[0], all}, "the weights");
  const Value* bias = node.input(2);
  if (bias != nullptr) bias = WithShape(b, bias, {all}, "the bias");
  auto project = [&](const Dim& start, const Dim& width, std::string_view what) {
    const Value* x = multiply(Narrow(b, weights, 1, start, width), start);
    if (bias != nullptr) x = b.Apply(Fn::kAdd, {x, Narrow(b, bias, 0, start, width)});
    return SplitHeads(b, x, count, what);
  };
  const Heads heads = {project(0, widths[0], "the query"), project(widths[0], widths[1], "the key"),
                       project(widths[0] + widths[1], widths[2], "the value")};

  Values past(2);
  if (const Value* both = extras.past) {
    const Shape each = Subshape(WithRank(both, 5, "past")->shape(), 1, 5);
    both = WithShape(b, both, Join({{2}, each}), "past");
    for (int i = 0; i < 2; ++i) past[i] = b.Emit(Reshape{each}, {Narrow(b, both, 0, i, 1)});
  }
  const Values results = Attend(node, heads, past[0], past[1], extras.mask, extras.bias);
  if (!node.WantsOutput(1)) return ConvertEach(b, {results[0]}, stored);
  const Shape each = results[1]->shape();
  const Reshape stackable{Join({{1}, each})};
  const Value* values = WithShape(b, results[2], each, "the present value");
  return ConvertEach(b,
                     {results[0], b.Emit(Concat{0}, {b.Emit(stackable, {results[1]}),
                                                     b.Emit(stackable, {values})})},
                     stored);
}

}  // namespace

Values ImportAttention(NodeContext& node) {
  const DType stored = Widen(node);
  Refuse(node.input(6) != nullptr, "past_present_share_buffer");
  auto multiply = [&](const Value* columns, const Dim&) {
    return MultiplyAnyRanks(node.builder(), node.input(0), columns);
  };
  return ProjectAndAttend(node, stored, {node.input(3), node.input(4), node.input(5)}, multiply);
}

Values ImportQAttention(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node, 2);
  const Value* zero = node.input(6);
  const Quantized input = {node.input(0), AsScalar(b, node.input(3), "input_scale"),
                           zero != nullptr ? AsScalar(b, zero, "input_zero_point") : nullptr};
  auto multiply = [&](const Value* columns, const Dim& start) {
    auto parameter = [&](size_t index) {
      const Value* all = PerAxis(b, node.input(index), node.input(1)->shape(), 1);
      return all != nullptr && all->rank() == 1 ? Narrow(b, all, 0, start, columns->shape()[1])
                                                : all;
    };
    return ScaledProduct(b, input, {columns, parameter(4), parameter(7)}).value();
  };
  return ProjectAndAttend(node, stored, {node.input(5), node.input(8), nullptr}, multiply);
}

Values ImportMultiHeadAttention(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  Refuse(node.input(8) != nullptr, "past_sequence_length");
  Refuse(node.input(9) != nullptr, "cache_indirection");
  Refuse(node.WantsOutput(3), "the output qk");
  const int64_t count = ReadCount(node, "num_heads");
  Heads given = {node.input(0), node.input(1), node.input(2)};
  if (const Value* packed = given.query; packed->rank() == 5 && !given.key && !given.value) {
    given = {Unpack(b, packed, count, 3, 0), Unpack(b, packed, count, 3, 1),
             Unpack(b, packed, count, 3, 2)};
  } else if (const Value* pair = given.key; pair && pair->rank() == 5 && !given.value) {
    given = {given.query, Unpack(b, pair, count, 2, 0), Unpack(b, pair, count, 2, 1)};
  }

  // Keys and values that come split are those of an earlier call, and have had their bias.
  const bool is_split = given.key != nullptr && given.key->rank() == 4;
  const Dim width = WithRank(given.query, 3, "the query")->shape()[2];
  WithRank(given.key, is_split ? 4 : 3, "the key");
  const Shape& value = WithRank(given.value, is_split ? 4 : 3, "the value")->shape();
  const Dim value_width = is_split ? count * value[3] : value[2];
  const Value* bias = node.input(3);
  if (bias != nullptr) bias = WithShape(b, bias, {2 * width + value_width}, "the bias");
  auto split = [&](const Value* x, const Dim& start, const Dim& size, std::string_view what) {
    if (x->rank() == 4) return x;
    x = WithShape(b, x, {x->shape()[0], x->shape()[1], size}, what);
    if (bias != nullptr) x = b.Apply(Fn::kAdd, {x, Narrow(b, bias, 0, start, size)});
    return SplitHeads(b, x, count, what);
  };
  const Heads heads = {split(given.query, 0, width, "the query"),
                       split(given.key, width, width, "the key"),
                       split(given.value, 2 * width, value_width, "the value")};
  return ConvertEach(
      b, Attend(node, heads, node.input(6), node.input(7), node.input(4), node.input(5)), stored);
}

}  // namespace sylvite::microsoft
