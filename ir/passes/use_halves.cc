#include "ir/passes/use_halves.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/half_sums.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

using ValueSet = std::unordered_set<const Value*>;

bool IsF16(const Value* value) {
  return IsWidenedHalf(value) && value->operand()->dtype() == DType::kF16;
}

// Whether f16 holds the constant to its usual precision, in norm. NaN and infinities fail.
bool FitsF16(const Tensor& stored) {
  constexpr double kMostError = 0x1p-11;
  if (stored.dtype() == DType::kF16) return true;
  const Tensor floats = IsHalf(stored.dtype()) ? EvaluateOp(Cast{DType::kF32}, {stored}) : stored;
  const Tensor rounded = EvaluateOp(Cast{DType::kF32}, {EvaluateOp(Cast{DType::kF16}, {floats})});
  double error = 0, norm = 0;
  for (int64_t i = 0, count = floats.count(); i < count; ++i) {
    const double exact = floats.data<float>()[i], lost = rounded.data<float>()[i] - exact;
    norm += exact * exact;
    error += lost * lost;
  }
  return error <= kMostError * kMostError * norm;
}

const Tensor* ConstantBehind(const Value* value) {
  while (IsViewed(value)) value = value->operand();
  return StoredConstant(value);
}

// The operands whose elements the node only passes on. There are none if it computes.
std::span<const Value* const> Moved(const Node& node) {
  const std::span inputs(node.inputs);
  const auto* window = node.As<Window>();
  if (node.As<Concat>() != nullptr || node.As<Pad>() != nullptr) return inputs;
  const bool picks = node.As<Gather>() != nullptr || (window && window->combine == Fn::kMax);
  return inputs.first(IsView(node.op) || picks ? 1 : 0);
}

// These give no NaN or infinity from finite numbers, short of an overflow.
bool IsSimple(const Node& node) {
  const auto* map = node.As<Map>();
  if (map == nullptr || node.inputs.back()->dtype() != DType::kF32) return false;
  if (map->fn == Fn::kDiv)
    return KnownSplat(node.inputs[1]) && KnownSplat(node.inputs[1])->DoubleAt(0) != 0;
  return map->fn != Fn::kFma && map->fn != Fn::kSqrt;
}

bool IsQuantized(const Value* value) {
  while (IsViewed(value)) value = value->operand();
  return IsDequantized(value) || (value->From<Cast>() && IsInteger(value->operand()->dtype()));
}

// Whether the elements come from the caller or from an earlier trip, as those of a cache do.
bool IsCarried(const Value* value) {
  return value->producer == nullptr || std::ranges::any_of(Moved(*value->producer), IsCarried);
}

// Why the product stays in f32, or nothing.
std::string_view Obstacle(const Node& node) {
  const Value* right = node.inputs[1];
  const Shape terms = TermsOf(node.op, right->shape());
  const int64_t stretch = StretchOf(terms);
  const Tensor* weights = ConstantBehind(right);
  if (node.As<BlockMatMul>() != nullptr || std::ranges::any_of(node.inputs, IsQuantized))
    return "it multiplies quantised numbers";
  if ((node.As<MatMul>() != nullptr && node.As<MatMul>()->in_lanes) || IsCarried(right))
    return "it reads its right operand in place";
  if (stretch == 0 || (IsDepthwise(node) && stretch != Product(terms)))
    return "its sum is long or of a dynamic length, and does not divide into short ones";
  const Tensor* left = ConstantBehind(node.inputs[0]);
  const bool fits = (!weights || FitsF16(*weights)) && (!left || FitsF16(*left));
  return fits ? "" : "its weights are too large or too small";
}

class Halver {
 public:
  Halver(const Graph& graph, Remarks& remarks) : users_(FindUsers(graph.body)) {
    std::vector<const Node*> nodes;
    ForEachNode(graph.body, [&](const Node& node) { nodes.push_back(&node); });
    for (const Node* node : nodes) {
      if (!IsProduct(node->op) || node->output()->dtype() != DType::kF32) continue;
      if (const std::string_view why = Obstacle(*node); !why.empty()) {
        remarks[std::format("A product is left in f32: {}.", why)].push_back(node->origin);
      } else {
        products_.insert(node);
        rounded_.insert(node->inputs.begin(), node->inputs.end());
      }
    }
    for (const Node* node : nodes | std::views::reverse) Survey(*node);
  }

  // A result in f16 is given widened, so that whatever wants it narrow can take the Cast off.
  const Value* Rewritten(Builder& b, const Node& node, Values inputs) const {
    if (node.outputs.size() != 1 || !node.regions.empty()) return nullptr;
    const Value* old = node.output();
    const bool is_narrow = products_.contains(&node) || FollowsHalves(node, inputs);
    if (!is_narrow && IsProduct(node.op)) inputs[1] = StoredNarrow(b, node, inputs[1]);
    if (!is_narrow && !IsProduct(node.op) && !IsRounded(old)) return nullptr;
    Op op = node.op;
    if (auto* tiled = std::get_if<Winograd>(&op); tiled != nullptr && is_narrow)
      tiled->taps.reset();
    for (const Value*& input : inputs) {
      if (is_narrow && input->dtype() == DType::kF32) input = Narrow(b, input);
    }
    const Value* result = b.Emit(op, inputs);
    if (IsRounded(old)) result = Narrow(b, result);
    return result->dtype() == DType::kF16 ? b.Emit(Cast{DType::kF32}, {result}) : result;
  }

 private:
  // Its users come first.
  void Survey(const Node& node) {
    if (node.outputs.size() != 1) return;
    const Value* value = node.output();
    const auto only_leads_on = [&](const Node* user) {
      return user != nullptr && (IsSimple(*user) || !Moved(*user).empty()) &&
             may_be_narrow_.contains(user->output());
    };
    if (rounded_.contains(value)) {
      for (const Value* source : Moved(node)) rounded_.insert(source);
    }
    const auto users = users_.find(value);
    if (rounded_.contains(value) ||
        (users != users_.end() && std::ranges::all_of(users->second, only_leads_on)))
      may_be_narrow_.insert(value);
  }

  // What a product reads is rounded where it is computed, for all its readers, and so stored once.
  bool IsRounded(const Value* value) const {
    return rounded_.contains(value) && ConstantBehind(value) == nullptr && !IsViewed(value);
  }

  // Whether the node's floats are f16 already, but for constants that fit.
  bool FollowsHalves(const Node& node, const Values& inputs) const {
    const bool moves = !Moved(node).empty();
    if (!moves && !(IsSimple(node) && may_be_narrow_.contains(node.output()))) return false;
    const auto suits = [](const Value* input) {
      const Tensor* constant = ConstantBehind(input);
      return input->dtype() != DType::kF32 || IsF16(input) || (constant && FitsF16(*constant));
    };
    // A table may be a product's weights too, and the two can share a copy only of one type.
    const bool is_table = node.As<Gather>() != nullptr && IsLarge(inputs[0]);
    const auto is_computed_half = [](const Value* input) {
      return IsF16(input) && ConstantBehind(input) == nullptr;
    };
    return (is_table || std::ranges::any_of(inputs, is_computed_half)) &&
           std::ranges::all_of(inputs, suits);
  }

  static bool IsLarge(const Value* weights) {
    constexpr int64_t kFewestWeights = 1 << 16;
    const Tensor* constant = ConstantBehind(weights);
    return weights->dtype() == DType::kF32 && constant && constant->count() >= kFewestWeights;
  }

  // A plain product in f32 can still widen its weights as it loads them.
  static const Value* StoredNarrow(Builder& b, const Node& node, const Value* weights) {
    const bool suits = node.As<Winograd>() == nullptr && !IsQuantized(weights) &&
                       IsLarge(weights) && FitsF16(*ConstantBehind(weights));
    return suits ? b.Emit(Cast{DType::kF32}, {Narrow(b, weights)}) : weights;
  }

  // A view is taken of the halves, so that a repeated or constant operand stays one.
  static const Value* Narrow(Builder& b, const Value* value) {
    if (IsViewed(value) && (value->From<Broadcast>() || ConstantBehind(value) != nullptr))
      return b.Emit(value->producer->op, {Narrow(b, value->operand())});
    return b.Emit(Cast{DType::kF16}, {value});
  }

  const Users users_;
  std::unordered_set<const Node*> products_;
  ValueSet rounded_;        // What those read, as far back as it is only moved.
  ValueSet may_be_narrow_;  // That, and what leads only to it by simple steps.
};

}  // namespace

Graph UseHalves(const Graph& graph, Remarks& remarks) {
  const Halver halver(graph, remarks);
  return Rewrite(graph, [&](Builder& b, const Node& node, const Values& inputs) {
    const Value* result = halver.Rewritten(b, node, inputs);
    return result != nullptr ? std::optional(Values{result}) : std::nullopt;
  });
}

}  // namespace sylvite
