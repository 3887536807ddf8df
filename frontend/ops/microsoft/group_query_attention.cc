// Attention over a cache in which each row of the batch has its own length.

#include "frontend/ops/heads.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/heads.h"
#include "frontend/ops/microsoft/importers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite::microsoft {
namespace {

enum Input : uint8_t {
  kQuery,
  kKey,
  kValue,
  kPastKey,
  kPastValue,
  kLastPositions,
  kTotalLength,
  kCosCache,
  kSinCache,
  kPositionIds,
  kBias,
  kSink,
  kKeyScale,
  kValueScale,
  kQueryNormWeight,
  kKeyNormWeight,
  kQueryLengths,
};

void RefuseRareForms(NodeContext& node) {
  for (const char* name : {"k_quant_type", "v_quant_type"}) {
    Refuse(node.Get<std::string>(name) != "NONE", "a quantised cache");
  }
  Refuse(node.Flag("sliding_window_cache"), "sliding_window_cache");
  Refuse(node.Flag("qk_output") || node.WantsOutput(3), "qk_output");
  Refuse(node.input(kKeyScale) != nullptr || node.input(kValueScale) != nullptr,
         "a quantised cache");
  node.Ignore("kv_cache_bit_width");  // Only a quantised cache has one.
  Refuse(node.input(kQueryLengths) != nullptr, "query_seqlens");
}

// Divides each head by its root mean square, if the node has a weight for that.
const Value* NormalizeHeads(NodeContext& node, const Value* heads, Input weight,
                            const std::string& own_epsilon) {
  const auto shared_epsilon = node.Get<float>("qk_norm_epsilon");
  const float epsilon = node.Find<float>(own_epsilon).value_or(shared_epsilon);
  if (node.input(weight) == nullptr) return heads;
  return Delegate(node, ImportRmsNormalization, {heads, node.input(weight)},
                  {{"axis", int64_t{-1}}, {"epsilon", epsilon}});
}

// The query, key and value, by heads.
Values ReadHeads(NodeContext& node) {
  Builder& b = node.builder();
  const int64_t heads = ReadCount(node, "num_heads");
  const int64_t groups = ReadCount(node, "kv_num_heads");
  if (heads % groups != 0) {
    throw UserError("num_heads is {}, which is no multiple of kv_num_heads, {}", heads, groups);
  }
  if (node.input(kKey) == nullptr && node.input(kValue) == nullptr) {
    const Value* all = SplitHeads(b, node.input(kQuery), heads + 2 * groups, "the packed query");
    return {Narrow(b, all, 1, 0, heads), Narrow(b, all, 1, heads, groups),
            Narrow(b, all, 1, heads + groups, groups)};
  }
  const Value* query = SplitHeads(b, node.input(kQuery), heads, "the query");
  const Shape shape = {query->shape()[0], query->shape()[2], groups * query->shape()[3]};
  auto split = [&](Input index, std::string_view what) {
    return SplitHeads(b, WithShape(b, node.input(index), shape, what), groups, what);
  };
  return {query, split(kKey, "the key"), split(kValue, "the value")};
}

// A cache with room for `room` entries: in each row the first `kept` of `past`, which may be null,
// then the fresh ones, then zeros.
const Value* Append(const Value* past, const Value* fresh, Formula kept, const Dim& room) {
  Builder& b = kept.builder();
  Shape shape = fresh->shape();
  const Formula count = DimAs(b, shape[2], DType::kI64);
  shape[2] = room;
  const Formula place = Positions(b, room, 2, 4) - kept;
  Formula entries(b, b.Emit(Gather{2}, {fresh, b.BroadcastTo(place.value(), shape)}));
  entries = Select(place < count, entries, 0);
  if (past == nullptr) return entries.value();
  const Pad to_room{Shape(4, 0), {0, 0, Max(room - past->shape()[2], 0), 0}};
  past = WithShape(b, b.Emit(to_room, {past, entries.Number(0).value()}), shape, "the cache");
  return Select(place < 0, Formula(b, past), entries).value();
}

// For Weigh.
const Value* ReadSink(NodeContext& node, const Value* query) {
  Builder& b = node.builder();
  const bool is_smooth = node.Get<int64_t>("smooth_softmax") == 1;
  if (const Value* sink = node.input(kSink)) {
    return AlongAxis(b, WithShape(b, sink, {query->shape()[1]}, "head_sink"), 1, 4);
  }
  return is_smooth ? b.Scalar(query->dtype(), 0) : nullptr;
}

}  // namespace

Values ImportGroupQueryAttention(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = Widen(node);
  RefuseRareForms(node);
  const Values heads = ReadHeads(node);
  const Value* query = NormalizeHeads(node, heads[0], kQueryNormWeight, "q_norm_epsilon");
  const Value* key = NormalizeHeads(node, heads[1], kKeyNormWeight, "k_norm_epsilon");
  const Dim batch = query->shape()[0];
  const Dim fresh = query->shape()[2];
  auto number = [&](const Dim& dim) { return DimAs(b, dim, DType::kI64); };

  const Dim total = ReadShape(b, AsScalar(b, node.input(kTotalLength), "total_sequence_length"),
                              "total_sequence_length")[0];
  b.RequireAtMost(1, fresh, "the query is empty");
  b.RequireAtMost(fresh, total, "total_sequence_length is less than the query's length");
  Values past = {node.input(kPastKey), node.input(kPastValue)};
  Shape cache = key->shape();
  cache[2] = 0;
  if (past[0] != nullptr || past[1] != nullptr) {
    cache[2] = WithRank(past[0], 4, "past_key")->shape()[2];
    past = {WithShape(b, past[0], cache, "past_key"), WithShape(b, past[1], cache, "past_value")};
  }

  // A first prompt has no past, and its shorter rows are padded on the right.
  const Value* last = node.input(kLastPositions);
  b.RequireEqual(last->type.count(), batch, "seqlens_k needs one element for each row");
  const Formula lengths = Formula(b, b.Emit(Reshape{{batch, 1, 1, 1}}, {last})).To(DType::kI64) + 1;
  const Formula is_first = Equal(number(fresh), number(total));
  const Formula kept = Select(is_first, 0, lengths - number(fresh));
  const Formula fits =
      (0 < lengths) & (lengths < number(total + 1)) & (-1 < kept) & (kept < number(cache[2] + 1));
  RequireAll(b, fits.value(), "seqlens_k does not fit total_sequence_length and the past");
  const Formula own = kept + Positions(b, fresh, 2, 4);

  const bool interleaved = node.Flag("rotary_interleaved");
  if (node.Flag("do_rotary")) {
    const Value* positions = b.Emit(Reshape{{batch, fresh}}, {own.value()});
    if (const Value* ids = node.input(kPositionIds)) {
      ids = WithShape(b, ids, {batch, fresh}, "position_ids");
      // A first prompt counts on from the first of them.
      b.RequireAtMost(1, batch, "position_ids is empty");
      const Formula start(b, b.Emit(Slice{{0, 0}, {1, 1}, {1, 1}}, {ids}));
      positions = Select(is_first, start + Formula(b, positions), Formula(b, ids)).value();
    }
    for (const Value** x : {&query, &key}) {
      *x = Rotate(b, *x, positions, node.input(kCosCache), node.input(kSinCache), interleaved);
    }
  }
  const Dim room = Max(total, cache[2]);
  const Value* keys = Append(past[0], key, kept, room);
  const Value* values = Append(past[1], heads[2], kept, room);

  Formula scores = Scores(b, query, Narrow(b, keys, 2, 0, total), ReadScale(node));
  if (const double cap = node.Get<float>("softcap"); cap > 0) {
    scores = Formula(b, Tanh(b, (scores / cap).value())) * cap;
  }
  if (const Value* bias = node.input(kBias)) {
    bias = BroadcastOnto(b, WithRank(bias, 4, "attention_bias"), scores.value()->shape());
    scores = scores + Formula(b, bias);
  }
  const Formula other = Positions(b, total, 3, 4);
  Formula excluded = Apply(Fn::kLe, {lengths, other});
  if (node.Flag("causal")) excluded = excluded | (own < other);
  if (const auto window = node.Get<int64_t>("local_window_size"); window > 0) {
    excluded = excluded | Apply(Fn::kLe, {window, own - other});
  }
  const Value* weights = SoftmaxAlong(b, Exclude(scores, excluded).value(), 3,
                                      /*zeros_if_all_masked=*/false, ReadSink(node, query));
  const Value* output = MultiplyHeads(b, weights, Narrow(b, values, 2, 0, total));
  return ConvertEach(b, {MergeHeads(b, output), keys, values}, stored);
}

}  // namespace sylvite::microsoft
