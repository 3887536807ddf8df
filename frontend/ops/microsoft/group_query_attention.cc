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

// How the model's user keeps the cache.
enum class Keeping : uint8_t {
  kOutside,
  kFixedState,    // It is written over, as where ONNX Runtime shares one buffer.
  kGrowingState,  // It has just the entries that are in use.
};

Keeping KeepingOf(const NodeContext& node) {
  const Value* past = node.input(kPastKey);
  const auto& states = node.surroundings().state().states;
  if (!states.contains(past) || !states.contains(node.input(kPastValue)) || past->rank() != 4)
    return Keeping::kOutside;
  if (past->shape()[2].constant()) return Keeping::kFixedState;
  // The rows of a larger batch may have different lengths.
  return past->shape()[0] == 1 ? Keeping::kGrowingState : Keeping::kOutside;
}

// The first `kept` entries in each row of `past`, which may be null, and then zeros up to `room`.
const Value* KeptEntries(const Value* past, Type type, Formula kept, const Dim& room) {
  Builder& b = kept.builder();
  const Value* zero = b.Literal(Tensor(type.dtype, {}));
  Values parts;
  type.shape[2] = room;
  if (past != nullptr) {
    const Formula is_kept = Positions(b, past->shape()[2], 2, 4) < kept;
    parts.push_back(b.Apply(Fn::kSelect, {is_kept.value(), past, zero}));
    type.shape[2] = Max(room - past->shape()[2], 0);
  }
  parts.push_back(b.BroadcastTo(zero, type.shape));
  type.shape[2] = room;
  return WithShape(b, b.Emit(Concat{2}, parts), type.shape, "the cache");
}

// The cache with the fresh entries written after the first `kept` of each row.
const Value* WriteAfter(const Value* cache, const Value* fresh, Formula kept) {
  Builder& b = kept.builder();
  const Shape& shape = cache->shape();
  const Dim lines = shape[0] * shape[1];
  const Formula line(b, b.Emit(Reshape{{shape[0], shape[1], 1, 1}}, {b.Emit(Iota{lines}, {})}));
  const Formula places =
      line * DimAs(b, shape[2], DType::kI64) + kept + Positions(b, fresh->shape()[2], 2, 4);
  return Overwrite(b, cache, lines * shape[2], shape[3], places.value(), fresh);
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
  const Keeping keeping = KeepingOf(node);
  // The cache stays in the type that it is stored in.
  Values past = {node.input(kPastKey), node.input(kPastValue)};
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
  Formula kept = Select(is_first, 0, lengths - number(fresh));
  const Formula fits =
      (0 < lengths) & (lengths < number(total + 1)) & (-1 < kept) & (kept < number(cache[2] + 1));
  RequireAll(b, fits.value(), "seqlens_k does not fit total_sequence_length and the past");
  if (keeping == Keeping::kGrowingState) {
    RequireAll(b, Equal(kept, number(cache[2])).value(),
               "seqlens_k, which the attention mask gives, must count the state's entries and the "
               "new ones");
    kept = {b, b.BroadcastTo(number(cache[2]).value(), lengths.value()->shape())};
  } else if (keeping == Keeping::kFixedState) {
    b.EmitAll(RoomCheck(total, cache[2]), {});
  }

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
  Values present = {Convert(b, key, stored), Convert(b, heads[2], stored)};
  for (size_t i = 0; i < present.size(); ++i) {
    if (past[i] != nullptr) past[i] = Convert(b, past[i], stored);
    if (keeping == Keeping::kOutside)
      past[i] = KeptEntries(past[i], present[i]->type, kept, Max(total, cache[2]));
    present[i] = keeping == Keeping::kGrowingState ? b.Emit(Concat{2}, {past[i], present[i]})
                                                   : WriteAfter(past[i], present[i], kept);
  }
  const Dim used = keeping == Keeping::kGrowingState ? cache[2] + fresh : total;
  const auto in_use = [&](const Value* entries) {
    return Convert(b, Narrow(b, entries, 2, 0, used), query->dtype());
  };

  Formula scores = Scores(b, query, in_use(present[0]), ReadScale(node));
  if (const double cap = node.Get<float>("softcap"); cap > 0) {
    scores = Formula(b, Tanh(b, (scores / cap).value())) * cap;
  }
  if (const Value* bias = node.input(kBias)) {
    b.RequireAtMost(used, total, "total_sequence_length is less than the cache's length");
    Shape shape = scores.value()->shape();
    shape[3] = total;
    bias = BroadcastOnto(b, WithRank(bias, 4, "attention_bias"), shape);
    scores = scores + Formula(b, Narrow(b, bias, 3, 0, used));
  }
  const Formula other = Positions(b, used, 3, 4);
  Formula excluded = Apply(Fn::kLe, {lengths, other});
  if (node.Flag("causal")) excluded = excluded | (own < other);
  if (const auto window = node.Get<int64_t>("local_window_size"); window > 0) {
    excluded = excluded | Apply(Fn::kLe, {window, own - other});
  }
  const Value* weights = SoftmaxAlong(b, Exclude(scores, excluded).value(), 3,
                                      /*zeros_if_all_masked=*/false, ReadSink(node, query));
  const Value* output = MultiplyHeads(b, weights, in_use(present[1]));
  return ConvertEach(b, {MergeHeads(b, output), present[0], present[1]}, stored);
}

}  // namespace sylvite::microsoft
