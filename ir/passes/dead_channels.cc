#include "ir/passes/dead_channels.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/evaluate.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

// Some dead channels stay, so that the rest fill whole vectors.
constexpr int64_t kChannelMultiple = 8;

using Flags = std::vector<bool>;

bool HasIntegerWeights(const Node& node) {
  if ((node.As<Conv>() == nullptr && node.As<MatMul>() == nullptr) ||
      node.output()->dtype() != DType::kI32)
    return false;
  const Value* weights = Unbroadcast(node.inputs[1]);
  const Shape& shape = weights->shape();
  const bool is_whole = node.As<Conv>() != nullptr ? weights == node.inputs[1]
                                                   : std::equal(shape.end() - 2, shape.end(),
                                                                node.inputs[1]->shape().end() - 2);
  return is_whole && IsMadeOfConstants(weights) && weights->type.count() != 0 && RangeOf(weights);
}

// Whether the node is an integer product in which each result reads every channel.
bool MixesChannels(const Node& node) {
  return HasIntegerWeights(node) && (node.As<Conv>() == nullptr || node.As<Conv>()->groups == 1);
}

// Whether each channel of the result follows from the same channel of the operands.
bool KeepsChannels(const Node& node) {
  if (node.outputs.size() != 1 || node.inputs.empty() || node.output()->rank() == 0) return false;
  const Shape& shape = node.inputs[0]->shape();
  const auto* reduce = node.As<Reduce>();
  return IsElementwise(node.op) || node.As<Window>() != nullptr ||
         (IsDepthwise(node) && HasIntegerWeights(node)) ||
         (reduce != nullptr && reduce->axis + 1 != std::ssize(shape)) ||
         (node.As<Reshape>() != nullptr && !shape.empty() &&
          shape.back() == node.output()->shape().back());
}

// Whether any channels of the value can be had without computing the others.
bool IsGiven(const Value* value) {
  return IsMadeOfConstants(Unbroadcast(value)) || Unbroadcast(value)->shape().back() == 1;
}

// The narrow constant behind a product's weights.
Tensor WeightsOf(const Node& product) {
  const Value* weights = Unbroadcast(product.inputs[1]);
  const bool is_widened = weights->From<Cast>() != nullptr && RangeOf(weights->operand());
  return Evaluated(is_widened ? weights->operand() : weights);
}

// For each position on an axis, counted from the end, whether all its weights are zero.
Flags FindZeros(const Tensor& weights, int from_end) {
  const int64_t extent = weights.extents().end()[-from_end];
  const int64_t size = ByteSize(weights.dtype()) * (from_end == 1 ? 1 : weights.extents().back());
  Flags is_zero(extent, true);
  int64_t left = extent;
  for (int64_t run = 0; left > 0 && run * size < std::ssize(weights.bytes()); ++run) {
    const auto is_set = [](std::byte byte) { return byte != std::byte{0}; };
    if (is_zero[run % extent] &&
        std::ranges::any_of(weights.bytes().subspan(run * size, size), is_set)) {
      is_zero[run % extent] = false;
      --left;
    }
  }
  return is_zero;
}

Tensor Pick(const Tensor& tensor, int from_end, const Ints& kept) {
  const int axis = static_cast<int>(tensor.extents().size()) - from_end;
  Ints extents = tensor.extents(), strides(extents.size(), 0);
  extents[axis] = std::ssize(kept);
  strides[axis] = 1;
  const Tensor indices = Tensor::FromInts(DType::kI32, {std::ssize(kept)}, kept);
  return EvaluateOp(Gather{axis}, {tensor, indices.Strided(extents, strides, 0)});
}

// The channels of a value that are the same everywhere, whatever the model's inputs.
struct Constants {
  Flags is_known;
  Tensor values;  // One for each channel.
};

class Channels {
 public:
  explicit Channels(const Graph& graph) : users_(FindUsers(graph.body)) {
    ForEachNode(graph.body, [&](const Node& node) { FindConstants(node); });
    ForEachNode(graph.body, [&](const Node& node) {
      if (MixesChannels(node) && !seen_.contains(node.output())) Prune(node.output());
    });
  }

  // Null if the value keeps them all.
  const Ints* Kept(const Value* value) const {
    const auto found = kept_.find(value);
    return found != kept_.end() ? &found->second : nullptr;
  }

  // What the channels that the product no longer reads would have added to each sum.
  Tensor LostSums(const Node& product) const {
    const Tensor weights = WeightsOf(product);
    const int64_t columns = weights.extents().back(), depth = weights.extents().end()[-2];
    Tensor sums(DType::kI32, {columns});
    const std::optional<Constants> left = ConstantsOf(product.inputs[0]);
    for (int64_t row = 0; left && row * columns < weights.count(); ++row) {
      const int64_t channel = row % depth;
      if (!left->is_known[channel] || std::ranges::binary_search(*Kept(product.inputs[0]), channel))
        continue;
      for (int64_t i = 0; i < columns; ++i) {
        sums.mutable_data<uint32_t>()[i] +=
            static_cast<uint32_t>(left->values.IntAt(channel) * weights.IntAt(row * columns + i));
      }
    }
    return sums;
  }

 private:
  std::optional<Constants> ConstantsOf(const Value* value) const {
    if (const auto found = constants_.find(value); found != constants_.end()) return found->second;
    const auto* constant = Unbroadcast(value)->From<Constant>();
    const std::optional<int64_t> count = value->shape().back().constant();
    if (constant == nullptr || !count ||
        constant->value.count() != constant->value.extents().back())
      return std::nullopt;
    const int64_t stride = constant->value.count() > 1 ? 1 : 0;
    return Constants{Flags(*count, true), constant->value.Strided({*count}, {stride}, 0)};
  }

  void FindConstants(const Node& node) {
    const auto is_tracked = [&](const Value* input) { return constants_.contains(input); };
    if (MixesChannels(node) || (IsDepthwise(node) && HasIntegerWeights(node))) {
      Flags is_zero = FindZeros(WeightsOf(node), 1);
      const auto left = IsDepthwise(node) ? ConstantsOf(node.inputs[0]) : std::nullopt;
      for (int64_t i = 0; left && i < std::ssize(is_zero); ++i)
        is_zero[i] = is_zero[i] || (left->is_known[i] && left->values.IntAt(i) == 0);
      if (std::ranges::count(is_zero, true) > 0)
        constants_.emplace(node.output(),
                           Constants{is_zero, Tensor(DType::kI32, {std::ssize(is_zero)})});
    } else if (IsElementwise(node.op) && std::ranges::any_of(node.inputs, is_tracked)) {
      Flags is_known(node.output()->shape().back().offset(), true);
      std::vector<Tensor> operands;
      for (const Value* input : node.inputs) {
        const std::optional<Constants> operand = ConstantsOf(input);
        if (!operand) return;
        for (size_t i = 0; i < is_known.size(); ++i)
          is_known[i] = is_known[i] && operand->is_known[i];
        operands.push_back(operand->values);
      }
      constants_.emplace(node.output(), Constants{is_known, EvaluateOp(node.op, operands)});
    }
  }

  // Marks the channels that the product needs. A constant one becomes a part of its sums, unless
  // padding stands in for it at some pixels.
  void MarkNeeded(const Node& product, Flags& is_needed) const {
    const Tensor weights = WeightsOf(product);
    const Flags is_zero = FindZeros(weights, 2);
    const std::optional<Constants> left = ConstantsOf(product.inputs[0]);
    bool is_uniform = weights.count() == weights.extents().back() * std::ssize(is_zero);
    if (const auto* conv = product.As<Conv>()) {
      Sliding sliding = conv->sliding;
      const Pad pad = TakePadding(sliding, TapsOf(product), product.inputs[0]->shape());
      is_uniform = pad == Pad{Shape(pad.before.size(), 0), Shape(pad.before.size(), 0)};
    }
    for (int64_t i = 0; i < std::ssize(is_zero); ++i) {
      const bool folds = left && left->is_known[i] && (is_uniform || left->values.IntAt(i) == 0);
      if (!is_zero[i] && !folds) is_needed[i] = true;
    }
  }

  // Decides for all the values that must have the same channels as this one.
  void Prune(const Value* first) {
    Values members;
    const auto add = [&](const Value* value) {
      if (seen_.insert(value).second) members.push_back(value);
    };
    Flags is_needed(first->shape().back().offset(), false);
    bool is_closed = true;
    add(first);
    for (size_t i = 0; i < members.size(); ++i) {
      const Value* value = members[i];
      const Node* producer = value->producer;
      if (producer != nullptr && KeepsChannels(*producer)) {
        for (const Value* input : producer->inputs) {
          if (!IsGiven(input)) add(input);
        }
      } else {
        is_closed = is_closed && producer != nullptr && MixesChannels(*producer);
      }
      for (const Node* user : users_.at(value)) {
        if (user != nullptr && MixesChannels(*user)) {
          MarkNeeded(*user, is_needed);
        } else if (user != nullptr && KeepsChannels(*user)) {
          add(user->output());
        } else {
          is_closed = false;
        }
      }
    }
    const int64_t needed = std::ranges::count(is_needed, true);
    int64_t spare = RoundUp(std::max<int64_t>(needed, 1), kChannelMultiple).offset() - needed;
    Ints kept;
    for (int64_t i = 0; i < std::ssize(is_needed); ++i) {
      if (is_needed[i] || spare-- > 0) kept.push_back(i);
    }
    if (!is_closed || kept.size() == is_needed.size()) return;
    for (const Value* member : members) kept_.emplace(member, kept);
  }

  Users users_;
  std::unordered_map<const Value*, Constants> constants_;
  std::unordered_set<const Value*> seen_;
  std::unordered_map<const Value*, Ints> kept_;
};

// Those channels of a value that IsGiven.
const Value* Narrow(Builder& b, const Value* value, const Ints& kept) {
  Shape shape = value->shape();
  shape.back() = std::ssize(kept);
  value = Unbroadcast(value);
  if (value->shape().back() != 1) value = b.Literal(Pick(Evaluated(value), 1, kept));
  return b.Emit(Broadcast{shape}, {value});
}

// A product with only these of its input and output channels. Either may be null, for all.
const Value* Multiply(Builder& b, const Node& node, const Value* left, const Ints* inputs,
                      const Ints* outputs) {
  Tensor weights = WeightsOf(node);
  Op op = node.op;
  if (outputs != nullptr) weights = Pick(weights, 1, *outputs);
  if (IsDepthwise(node)) {
    std::get<Conv>(op).groups = weights.extents().back();
  } else if (inputs != nullptr) {
    weights = Pick(weights, 2, *inputs);
  }
  Shape shape = node.inputs[1]->shape();
  std::copy(weights.extents().end() - 2, weights.extents().end(), shape.end() - 2);
  const Value* wide = b.Emit(Cast{DType::kI32}, {b.Literal(weights)});
  return b.Emit(op, {left, b.Emit(Broadcast{shape}, {wide})});
}

}  // namespace

Graph RemoveDeadChannels(const Graph& graph) {
  const Channels channels(graph);
  return Rewrite(graph, [&](Builder& b, const Node& node, Values inputs) -> std::optional<Values> {
    if (node.outputs.size() != 1 || inputs.empty()) return std::nullopt;
    const Ints *from = channels.Kept(node.inputs[0]), *to = channels.Kept(node.output());
    if (from == nullptr && to == nullptr) return std::nullopt;
    if (HasIntegerWeights(node)) {
      const Value* left = inputs[0];
      if (IsDepthwise(node) && from == nullptr) left = Narrow(b, left, *to);
      const Value* sums = Multiply(b, node, left, from, to);
      if (from == nullptr || IsDepthwise(node)) return Values{sums};
      Tensor lost = channels.LostSums(node);
      if (to != nullptr) lost = Pick(lost, 1, *to);
      const bool is_lossless = lost == Tensor(DType::kI32, lost.extents());
      return Values{is_lossless ? sums : b.Apply(Fn::kAdd, {sums, b.Literal(lost)})};
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (channels.Kept(node.inputs[i]) == nullptr) inputs[i] = Narrow(b, inputs[i], *to);
    }
    Op op = node.op;
    if (auto* reshape = std::get_if<Reshape>(&op)) reshape->shape.back() = std::ssize(*to);
    return Values{b.Emit(op, inputs)};
  });
}

}  // namespace sylvite
