#include "ir/passes/narrow_products.h"

#include <algorithm>
#include <optional>
#include <span>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/passes/groups.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

constexpr Interval kI8 = {INT8_MIN, INT8_MAX};
constexpr Interval kI16 = {INT16_MIN, INT16_MAX};
// f32 holds every integer up to this.
constexpr double kExactInF32 = 1 << 24;

bool Within(const std::optional<Interval>& range, Interval limits) {
  return range && limits.min <= range->min && range->max <= limits.max;
}

bool IsViewed(const Value* value) {
  return value->producer != nullptr && IsView(value->producer->op);
}

// Quantised weights less their zero points are not folded, since that would widen them.
bool IsMadeOfConstants(const Value* value) {
  if (value->From<Constant>() != nullptr) return true;
  if (!IsViewed(value) && value->From<Cast>() == nullptr && !Is(value, Fn::kSub)) return false;
  Op op = value->producer->op;
  bool is_static = true;
  ForEachDim(op, [&](const Dim& dim) { is_static = is_static && dim.constant(); });
  return is_static && std::ranges::all_of(value->producer->inputs, IsMadeOfConstants);
}

Tensor Evaluated(const Value* value) {
  if (const auto* constant = value->From<Constant>()) return constant->value;
  std::vector<Tensor> inputs;
  for (const Value* input : value->producer->inputs) inputs.push_back(Evaluated(input));
  return EvaluateOp(value->producer->op, inputs);
}

Interval RangeOf(const Tensor& integers) {
  const Tensor wide = EvaluateOp(Cast{DType::kI32}, {integers});
  if (wide.count() == 0) return {0, 0};
  const auto [least, most] = std::ranges::minmax(std::span(wide.data<int32_t>(), wide.count()));
  return {least, most};
}

// Of integers that started from 16 bits or fewer.
std::optional<Interval> RangeOf(const Value* value) {
  const DType dtype = value->dtype();
  if (dtype == DType::kI8) return kI8;
  if (dtype == DType::kU8) return Interval{0, UINT8_MAX};
  if (dtype != DType::kI16 && dtype != DType::kI32) return std::nullopt;
  std::optional<Interval> range;
  if (const auto* constant = value->From<Constant>()) {
    range = RangeOf(constant->value);
  } else if (IsViewed(value) || value->From<Cast>() != nullptr) {
    range = RangeOf(value->operand());
  } else if (Is(value, Fn::kSub)) {
    const auto a = RangeOf(value->operand(0)), b = RangeOf(value->operand(1));
    if (a && b) range = {a->min - b->max, a->max - b->min};
  }
  if (Within(range, kI16)) return range;
  return dtype == DType::kI16 ? std::optional(kI16) : std::nullopt;
}

// An operand as narrow integers, times a scale of the same shape if it was dequantised.
struct Factor {
  const Value* integers;
  double magnitude;  // No integer exceeds it.
  const Value* scale = nullptr;
};

class Narrower {
 public:
  Narrower(Builder& builder, const IntegerUnit& unit) : b_(builder), unit_(unit) {}

  const Value* Rewritten(const Op& op, const Values& inputs) {
    if (std::holds_alternative<MatMul>(op) || std::holds_alternative<Conv>(op)) {
      return inputs[0]->dtype() == DType::kI32 ? IntegerProduct(op, inputs)
                                               : ScaledProduct(op, inputs);
    }
    if (op == Op(Cast{DType::kF32})) return ThroughI16(inputs[0]);
    return op == Op(Map{Fn::kDiv}) ? Requantized(inputs[0], inputs[1]) : nullptr;
  }

 private:
  const Value* To(DType dtype, const Value* value) { return b_.Emit(Cast{dtype}, {value}); }

  // So an activation that a product and an addition both read is stored once, as i16.
  const Value* ThroughI16(const Value* integers) {
    if (!Is(integers, Fn::kSub) || IsMadeOfConstants(integers) || !RangeOf(integers))
      return nullptr;
    return To(DType::kF32, To(DType::kI16, integers));
  }

  std::optional<Factor> Narrowed(const Value* integers) {
    if (IsViewed(integers)) return Viewed(integers, Narrowed(integers->operand()));
    std::optional<Interval> range = RangeOf(integers);
    if (!range) return std::nullopt;
    if (IsMadeOfConstants(integers)) {
      const Tensor weights = Evaluated(integers);
      range = RangeOf(weights);
      integers =
          b_.Literal(EvaluateOp(Cast{Within(range, kI8) ? DType::kI8 : DType::kI16}, {weights}));
    } else {
      integers = To(DType::kI16, integers);
    }
    return Factor{integers, static_cast<double>(std::max(-range->min, range->max))};
  }

  std::optional<Factor> Undequantized(const Value* floats) {
    if (IsViewed(floats)) return Viewed(floats, Undequantized(floats->operand()));
    if (floats->dtype() != DType::kF32 || !Is(floats, Fn::kMul) ||
        floats->operand()->From<Cast>() == nullptr) {
      return std::nullopt;
    }
    std::optional<Factor> factor = Narrowed(floats->operand()->operand());
    if (factor) factor->scale = floats->operand(1);
    return factor;
  }

  std::optional<Factor> Viewed(const Value* view, std::optional<Factor> factor) {
    if (!factor) return factor;
    factor->integers = b_.Emit(view->producer->op, {factor->integers});
    if (factor->scale != nullptr) factor->scale = b_.Emit(view->producer->op, {factor->scale});
    return factor;
  }

  static double MostSum(const Op& op, const Factor& left, const Factor& right) {
    const std::span<const Dim> shape = right.integers->shape();
    const Dim terms = std::holds_alternative<Conv>(op) ? Product(shape.first(shape.size() - 1))
                                                       : shape[shape.size() - 2];
    return static_cast<double>(terms.range().max) * left.magnitude * right.magnitude;
  }

  // Integer instructions win where they take neighbouring terms together, from packed weights.
  static bool FavoursIntegers(const Value* weights) {
    const Dim& depth = weights->shape()[weights->rank() - 2];
    return IsMadeOfConstants(Unbroadcast(weights)) && depth.constant().value_or(1) % 2 == 0;
  }

  // Only where f32 is exact, and so gives the same sums, may the CPU have a say.
  DType ExactType(const Op& op, const Factor& left, const Factor& right) const {
    const bool widens = unit_.widens && IsMadeOfConstants(Unbroadcast(right.integers));
    return widens || FavoursIntegers(right.integers) || MostSum(op, left, right) > kExactInF32
               ? DType::kI32
               : DType::kF32;
  }

  const Value* Multiply(const Op& op, DType dtype, const Value* left, const Value* right) {
    return b_.Emit(op, {To(dtype, left), To(dtype, right)});
  }

  const Value* IntegerProduct(const Op& op, const Values& inputs) {
    const std::optional<Factor> left = Narrowed(inputs[0]), right = Narrowed(inputs[1]);
    if (!left || !right) return nullptr;
    return To(DType::kI32,
              Multiply(op, ExactType(op, *left, *right), left->integers, right->integers));
  }

  // The scale, if all the terms of each sum have the same one.
  static const Value* CommonScale(const Op& op, const Factor& factor, bool is_left) {
    const Value* scale = Unbroadcast(factor.scale);
    const Shape& shape = scale->shape();
    const Dim varying = std::holds_alternative<MatMul>(op)
                            ? shape[shape.size() - (is_left ? 1 : 2)]
                            : Product(std::span(shape).first(shape.size() - (is_left ? 0 : 1)));
    return varying == 1 ? scale : nullptr;
  }

  const Value* ScaledProduct(const Op& op, const Values& inputs) {
    const std::optional<Factor> right = Undequantized(inputs[1]);
    const Value* right_scale = right ? CommonScale(op, *right, /*is_left=*/false) : nullptr;
    if (right_scale == nullptr) return nullptr;
    const std::optional<Factor> left = Undequantized(inputs[0]);
    const Value* left_scale = left ? CommonScale(op, *left, /*is_left=*/true) : nullptr;
    if (left_scale == nullptr) {
      return b_.Apply(Fn::kMul,
                      {Multiply(op, DType::kF32, inputs[0], right->integers), right_scale});
    }
    const bool is_exact =
        MostSum(op, *left, *right) <= (FavoursIntegers(right->integers) ? INT32_MAX : kExactInF32);
    const Value* sums = Multiply(op, is_exact ? ExactType(op, *left, *right) : DType::kF32,
                                 left->integers, right->integers);
    const Value* scale = b_.Emit(Map{Fn::kMul}, {b_.BroadcastTo(left_scale, sums->shape()),
                                                 b_.BroadcastTo(right_scale, sums->shape())});
    return b_.Emit(Map{Fn::kMul}, {To(DType::kF32, sums), scale});
  }

  // (sums * scale + bias) / step as one multiply-add, since a division costs as much as a short
  // sum.
  const Value* Requantized(const Value* dividend, const Value* step) {
    const bool has_bias = Is(dividend, Fn::kAdd);
    const Value* scaled = has_bias ? dividend->operand() : dividend;
    if (step->dtype() != DType::kF32 || !Is(scaled, Fn::kMul) || !KnownSplat(step)) return nullptr;
    const Value* sums = scaled->operand();
    const Node* product = (sums->From<Cast>() != nullptr ? sums->operand() : sums)->producer;
    if (product == nullptr || !IsProduct(product->op)) return nullptr;
    const Node* activations = product->inputs[0]->producer;
    if (activations == nullptr || !IsWidening(*activations)) return nullptr;
    auto in_steps = [&](const Value* value) { return b_.Emit(Map{Fn::kDiv}, {value, step}); };
    if (!has_bias) return b_.Emit(Map{Fn::kMul}, {sums, in_steps(scaled->operand(1))});
    return b_.Emit(Map{Fn::kFma},
                   {sums, in_steps(scaled->operand(1)), in_steps(dividend->operand(1))});
  }

  Builder& b_;
  const IntegerUnit& unit_;
};

}  // namespace

Graph NarrowProducts(const Graph& graph, const IntegerUnit& unit) {
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const Value* value = Narrower(builder, unit).Rewritten(node.op, inputs);
    return value != nullptr ? std::optional(Values{value}) : std::nullopt;
  });
}

}  // namespace sylvite
