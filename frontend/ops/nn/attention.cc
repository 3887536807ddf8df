// Scaled dot-product attention. Tensors are [batch, heads, sequence, features].

#include <limits>

#include "frontend/file/element_type.h"
#include "frontend/ops/heads.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

constexpr double kMasked = -std::numeric_limits<double>::infinity();

const Value* Widened(Builder& b, const Value* x) {
  return IsStorageOnly(x->dtype()) ? Convert(b, x, DType::kF32) : x;
}

// Requires the three to fit each other.
void ConformHeads(Builder& b, const Value* q, const Value*& k, const Value*& v) {
  RequireExactRank(q, 4, "Q");
  RequireExactRank(k, 4, "K");
  RequireExactRank(v, 4, "V");
  const Shape keys = {q->shape()[0], k->shape()[1], k->shape()[2]};
  k = WithShape(b, k, Join({keys, {q->shape()[3]}}), "K");
  v = WithShape(b, v, Join({keys, {v->shape()[3]}}), "V");
}

const Value* WeighValues(Builder& b, const Value* weights, const Value* v, DType result) {
  v = Widened(b, v);
  return Convert(b, MultiplyHeads(b, Convert(b, weights, v->dtype()), v), result);
}

// Input `index`, whose heads may be packed into its last axis.
const Value* ReadHeads(NodeContext& node, size_t index, const std::string& attribute) {
  Builder& b = node.builder();
  const Value* x = node.input(index);
  if (x->rank() != 3) {
    node.Ignore(attribute);
    return x;
  }
  return SplitHeads(b, x, ReadCount(node, attribute), std::format("input {}", index));
}

Formula ApplyMask(NodeContext& node, Formula scores, const Value* mask) {
  Builder& b = node.builder();
  const Shape& shape = scores.value()->shape();
  const bool is_bool = mask->dtype() == DType::kBool;
  if (!is_bool) mask = Convert(b, mask, scores.dtype());
  // From opset 24 on, the keys beyond a short mask are left out. One of length 1 still
  // broadcasts, as it did for the model's author in PyTorch.
  if (node.opset() >= 24 && mask->rank() > 0) {
    Shape whole = mask->shape();
    b.RequireAtMost(whole.back(), shape[3], "attn_mask is longer than the keys");
    const Dim length = whole.back();
    Pad pad{Shape(mask->rank(), 0), Shape(mask->rank(), 0)};
    pad.after.back() = Max(shape[3] - whole.back(), 0);
    whole.back() = shape[3];
    mask = b.Emit(Reshape{whole},
                  {b.Emit(pad, {mask, b.Scalar(mask->dtype(), is_bool ? 0 : kMasked)})});
    if (length != shape[3] && length.range().min <= 1) {
      const Formula step = DimAs(b, Min(Max(length - 1, 0), 1), DType::kI64);
      mask =
          Take(b, mask, mask->rank() - 1, (Formula(b, b.Emit(Iota{shape[3]}, {})) * step).value());
    }
  }
  const Formula each(b, BroadcastOnto(b, mask, shape));
  return is_bool ? Select(each, scores, kMasked) : scores + each;
}

// Masks the keys that are padding, that follow the query, or that lie outside its window.
Formula HideByPosition(NodeContext& node, Formula scores, const Dim& past) {
  Builder& b = node.builder();
  const Shape shape = scores.value()->shape();
  const Formula key = Counting(b, shape[3], 3, 4);
  Formula first_query = DimAs(b, past, DType::kI32);
  if (const Value* lengths = node.input(6)) {
    const Formula given(b,
                        AlongAxis(b, WithShape(b, lengths, {shape[0]}, "nonpad_kv_seqlen"), 0, 4));
    const Formula length = AtLeast(AtMost(given, kMaxDim), 0).To(DType::kI32);
    scores = Select(key < length, scores, kMasked);
    // In a cache that is kept outside the node, the queries are the last of the entries so far.
    if (node.input(4) == nullptr) first_query = length - DimAs(b, shape[2], DType::kI32);
  }
  const Formula query = Counting(b, shape[2], 2, 4) + first_query;
  if (node.Flag("is_causal")) scores = Select(query < key, kMasked, scores);
  for (const auto& [name, distance] :
       {std::pair("left_window_size", query - key), std::pair("right_window_size", key - query)}) {
    const int64_t size = node.Find<int64_t>(name).value_or(-1);
    if (size < -1) throw UserError("{} is {}, but must be -1 or a count", name, size);
    if (size >= 0) scores = Select(std::min(size, kMaxDim) < distance, kMasked, scores);
  }
  return scores;
}

// Gives `x` to the subgraph, if the node has it.
const Value* Modify(NodeContext& node, const std::string& attribute, const Value* x) {
  if (node.FindSubgraph(attribute) == nullptr) return x;
  const OnnxValues results =
      node.ImportSubgraph(attribute, node.builder(), {OnnxValue::OfTensor(x)});
  if (results.size() != 1 || results[0].tensor() == nullptr || results[0].dtype() != x->dtype()) {
    throw UserError("{} must give one tensor of type {}", attribute, ToString(x->dtype()));
  }
  return WithShape(node.builder(), results[0].tensor(), x->shape(), "the output of " + attribute);
}

}  // namespace

Values ImportAttention(NodeContext& node) {
  Builder& b = node.builder();
  const DType stored = node.input(0)->dtype();
  const Value* q = ReadHeads(node, 0, "q_num_heads");
  const Value* k = ReadHeads(node, 1, "kv_num_heads");
  const Value* v = ReadHeads(node, 2, "kv_num_heads");
  ConformHeads(b, q, k, v);
  if ((node.input(4) == nullptr) != (node.input(5) == nullptr)) {
    throw UserError("past_key and past_value must be given together");
  }
  Dim past;
  if (node.input(4) != nullptr) {
    RequireExactRank(node.input(4), 4, "past_key");
    past = node.input(4)->shape()[2];
    auto append = [&](size_t index, const Value* fresh, std::string_view name) {
      Shape shape = fresh->shape();
      shape[2] = past;
      return b.Emit(Concat{2}, {WithShape(b, node.input(index), shape, name), fresh});
    };
    k = append(4, k, "past_key");
    v = append(5, v, "past_value");
  }

  Formula scores = Scores(b, Widened(b, q), Widened(b, k), node.Find<float>("scale"));
  Values stages = {scores.value()};
  if (const double cap = node.Get<float>("softcap"); cap != 0) {
    scores = Formula(b, Tanh(b, (scores / cap).value())) * cap;
  }
  stages.push_back(scores.value());
  if (node.input(3) != nullptr) scores = ApplyMask(node, scores, node.input(3));
  scores = HideByPosition(node, scores, past);
  stages.push_back(scores.value());
  const bool in_f64 = ReadPrecision(node, "softmax_precision") == DType::kF64;
  stages.push_back(SoftmaxAlong(b, (in_f64 ? scores.To(DType::kF64) : scores).value(), 3,
                                /*zeros_if_all_masked=*/true));

  const Value* y = WeighValues(b, stages.back(), v, stored);
  if (node.input(0)->rank() == 3) y = MergeHeads(b, y);
  const auto stage = node.Get<int64_t>("qk_matmul_output_mode");
  if (stage < 0 || stage > 3) throw UserError("qk_matmul_output_mode is {}, not in 0..3", stage);
  return {y, k, v, Convert(b, stages[stage], stored)};
}

Values ImportFlexAttention(NodeContext& node) {
  Builder& b = node.builder();
  const Value *q = node.input(0), *k = node.input(1), *v = node.input(2);
  ConformHeads(b, q, k, v);
  const Formula scores = Scores(b, Widened(b, q), Widened(b, k), node.Find<float>("scale"));
  // The subgraphs are written for this very type.
  const std::optional<int64_t> code = node.Find<int64_t>("softmax_precision");
  ReadPrecision(node, "softmax_precision");
  const DType precision = code ? FromOnnxType(*code) : scores.dtype();
  const Value* modified = Modify(node, "score_mod", Convert(b, scores.value(), precision));
  const Value* weights = Convert(b, SoftmaxAlong(b, Widened(b, modified), 3), precision);
  return {WeighValues(b, Modify(node, "prob_mod", weights), v, q->dtype())};
}

}  // namespace sylvite
