#include "ir/passes/narrow_products.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <span>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/passes/groups.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/magnitudes.h"
#include "ir/passes/patterns.h"
#include "ir/passes/quantizing.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

// An operand as narrow integers, times a scale of the same shape if it was dequantised.
struct Factor {
  const Value* integers;
  int64_t magnitude;  // No integer exceeds it.
  const Value* scale = nullptr;
};

// Weights whose zero point is 0 need not be widened just to take it off.
const Value* WithoutWidening(const Value* integers) {
  const auto zero = Is(integers, Fn::kSub) ? KnownSplat(integers->operand(1)) : std::nullopt;
  if (zero && zero->IntAt(0) == 0) integers = integers->operand();
  const bool is_widened = integers->From<Cast>() != nullptr && integers->dtype() == DType::kI32 &&
                          RangeOf(integers->operand());
  return is_widened ? integers->operand() : integers;
}

class Narrower {
 public:
  Narrower(Builder& builder, const std::string& origin, Remarks& remarks)
      : b_(builder), origin_(origin), remarks_(remarks) {}

  const Value* Rewritten(const Op& op, const Values& inputs) {
    if (std::holds_alternative<MatMul>(op) || std::holds_alternative<Conv>(op)) {
      return inputs[0]->dtype() == DType::kI32 ? IntegerProduct(op, inputs)
                                               : ScaledProduct(op, inputs);
    }
    if (op == Op(Cast{DType::kF32})) return ThroughI16(inputs[0]);
    if (op == Op(Cast{DType::kI8}) || op == Op(Cast{DType::kU8}))
      return WithOneClamp(b_.Emit(op, inputs));
    if (const Value* sums = IntegerSum(op, inputs)) return sums;
    if (op == Op(Map{Fn::kAdd})) return WithWholeBias(inputs[0], inputs[1]);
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
    if (!RangeOf(integers)) return std::nullopt;
    if (!IsMadeOfConstants(integers))
      return Factor{To(DType::kI16, integers), MagnitudeOf(integers)};
    const Tensor weights = Evaluated(WithoutWidening(integers));
    const Interval range = RangeOf(weights);
    const bool fits_bytes = INT8_MIN <= range.min && range.max <= INT8_MAX;
    const DType dtype = fits_bytes ? DType::kI8 : DType::kI16;
    return Factor{
        b_.Literal(weights.dtype() == dtype ? weights : EvaluateOp(Cast{dtype}, {weights})),
        std::max(-range.min, range.max)};
  }

  std::optional<Factor> Undequantized(const Value* floats) {
    if (!IsDequantized(floats)) return std::nullopt;
    if (IsViewed(floats)) return Viewed(floats, Undequantized(floats->operand()));
    std::optional<Factor> factor = Narrowed(floats->operand()->operand());
    if (factor) factor->scale = floats->operand(1);
    return factor;
  }

  // Dequantising by a scale of 1 leaves only the conversion.
  std::optional<Factor> Unscaled(const Value* floats) {
    if (IsViewed(floats)) return Viewed(floats, Unscaled(floats->operand()));
    if (floats->dtype() != DType::kF32 || floats->From<Cast>() == nullptr) return std::nullopt;
    std::optional<Factor> factor = Narrowed(floats->operand());
    if (factor) factor->scale = b_.BroadcastTo(b_.Scalar(DType::kF32, 1), floats->shape());
    return factor;
  }

  std::optional<Factor> Viewed(const Value* view, std::optional<Factor> factor) {
    if (!factor) return factor;
    factor->integers = b_.Emit(view->producer->op, {factor->integers});
    if (factor->scale != nullptr) factor->scale = b_.Emit(view->producer->op, {factor->scale});
    return factor;
  }

  const Value* Multiply(const Op& op, DType dtype, const Value* left, const Value* right) {
    return b_.Emit(op, {To(dtype, left), To(dtype, right)});
  }

  const Value* IntegerProduct(const Op& op, const Values& inputs) {
    const std::optional<Factor> left = Narrowed(inputs[0]), right = Narrowed(inputs[1]);
    if (!left || !right) return nullptr;
    return Multiply(op, DType::kI32, left->integers, right->integers);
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

  void LeaveInF32(std::string_view reason) {
    remarks_[std::format("A quantised product is left in f32: {}.", reason)].push_back(origin_);
  }

  const Value* ScaledProduct(const Op& op, const Values& inputs) {
    const std::optional<Factor> right = Undequantized(inputs[1]);
    const Value* right_scale = right ? CommonScale(op, *right, /*is_left=*/false) : nullptr;
    if (right_scale == nullptr) {
      if (right)
        LeaveInF32("the scale of its right operand changes along each sum, as with blocks");
      if (!right && IsDequantized(inputs[0])) LeaveInF32("only its left operand is quantised");
      return nullptr;
    }
    const std::optional<Factor> left =
        IsDequantized(inputs[0]) ? Undequantized(inputs[0]) : Unscaled(inputs[0]);
    const Value* left_scale = left ? CommonScale(op, *left, /*is_left=*/true) : nullptr;
    if (left_scale == nullptr) {
      LeaveInF32(left ? "the scale of its left operand changes along each sum"
                      : "only its right operand is quantised");
      return b_.Apply(Fn::kMul,
                      {Multiply(op, DType::kF32, inputs[0], right->integers), right_scale});
    }
    const bool is_exact = MostSum(op, right->integers, left->magnitude * right->magnitude) <=
                          (FavoursIntegers(right->integers) ? INT32_MAX : kExactInF32);
    if (!is_exact) LeaveInF32("its sums could grow too large to be exact");
    const Value* sums =
        Multiply(op, is_exact ? DType::kI32 : DType::kF32, left->integers, right->integers);
    const Value* scale = b_.Emit(Map{Fn::kMul}, {b_.BroadcastTo(left_scale, sums->shape()),
                                                 b_.BroadcastTo(right_scale, sums->shape())});
    return b_.Emit(Map{Fn::kMul}, {To(DType::kF32, sums), scale});
  }

  // A ReLU before quantising only narrows the range of the bytes.
  const Value* WithOneClamp(const Value* bytes) {
    std::optional<Quantizing> form = MatchQuantizing(bytes);
    if (!form || !Is(form->steps, Fn::kDiv)) return bytes;
    const Value *x = form->steps->operand(), *step = form->steps->operand(1);
    const auto size =
        static_cast<float>(KnownSplat(step) ? KnownSplat(step).value().DoubleAt(0) : 0);
    const auto is_clamp = [&] {
      return (Is(x, Fn::kMax) || Is(x, Fn::kMin)) && KnownSplat(x->operand(1));
    };
    if (!(size > 0) || !is_clamp() || !Magnitudes().Of(form->steps).AreBelow(HUGE_VAL))
      return bytes;
    for (; is_clamp(); x = x->operand()) {
      const float bound =
          std::nearbyint(static_cast<float>(KnownSplat(x->operand(1)).value().DoubleAt(0)) / size);
      (Is(x, Fn::kMax) ? form->least : form->most) = static_cast<int64_t>(
          std::clamp(bound, static_cast<float>(form->least), static_cast<float>(form->most)));
    }
    form->steps = Requantized(x, step);
    if (form->steps == nullptr) form->steps = b_.Emit(Map{Fn::kDiv}, {x, step});
    return Spell(b_, *form, bytes->dtype());
  }

  // A sum of dequantised bytes, as in an average, is that of the bytes. They need no floats in
  // memory.
  const Value* IntegerSum(const Op& op, const Values& inputs) {
    constexpr int64_t kMostTerms = 1 << 22;
    const auto* window = std::get_if<Window>(&op);
    const auto* reduce = std::get_if<Reduce>(&op);
    const bool adds = window != nullptr ? window->combine == Fn::kAdd
                                        : reduce != nullptr && reduce->combine == Fn::kAdd;
    if (!adds || IsViewed(inputs[0]) || !IsDequantized(inputs[0])) return nullptr;
    const Value *centered = inputs[0]->operand()->operand(), *scale = inputs[0]->operand(1);
    if (centered->dtype() == DType::kI16 && centered->From<Cast>() != nullptr)
      centered = centered->operand();
    const Dim terms = window != nullptr ? Product(window->taps) : centered->shape()[reduce->axis];
    if (!Is(centered, Fn::kSub) || centered->dtype() != DType::kI32 ||
        !centered->operand()->From<Cast>() || !IsByte(centered->operand()->operand()) ||
        !KnownSplat(centered->operand(1)) || !KnownSplat(scale) ||
        terms.constant().value_or(kMostTerms) >= kMostTerms)
      return nullptr;
    if (window != nullptr) {
      Sliding sliding = window->sliding;
      const Shape none(centered->rank(), 0);
      if (TakePadding(sliding, window->taps, centered->shape()) != Pad{none, none}) return nullptr;
    }
    const int64_t excess = KnownSplat(centered->operand(1)).value().IntAt(0) * terms.offset();
    const Value* sums = b_.Apply(
        Fn::kAdd, {b_.Emit(op, {centered->operand()}), b_.IntScalar(DType::kI32, -excess)});
    return b_.Apply(Fn::kMul, {To(DType::kF32, sums), b_.Literal(KnownSplat(scale).value())});
  }

  // A quantised bias is a whole number of the sums' units, and is then added to them exactly.
  const Value* WithWholeBias(const Value* scaled, const Value* bias) {
    constexpr double kTwoRoundings = 0x1p-22;
    if (!Is(scaled, Fn::kMul) || scaled->dtype() != DType::kF32 || !scaled->operand()->From<Cast>())
      return nullptr;
    const Value* sums = scaled->operand()->operand();
    const auto scales = PerChannel::Of(scaled->operand(1)), biases = PerChannel::Of(bias);
    if (!scales || !biases || sums->dtype() != DType::kI32 || sums->producer == nullptr ||
        !IsProduct(sums->producer->op))
      return nullptr;
    const PerChannel units = biases->With(*scales, [](double each, double scale) {
      const double whole = std::round(each / scale);
      return std::abs(whole * scale - each) <= kTwoRoundings * std::abs(each) ? whole : NAN;
    });
    if (!(units.Abs() + Magnitudes().Of(sums)).AreBelow(INT32_MAX)) return nullptr;
    const Tensor whole = Tensor::FromDoubles(DType::kI32, {std::ssize(units.values)}, units.values);
    return b_.Emit(Map{Fn::kMul}, {To(DType::kF32, b_.Apply(Fn::kAdd, {sums, b_.Literal(whole)})),
                                   scaled->operand(1)});
  }

  // (sums * scale + bias) / step as one multiply-add, since a division costs as much as a short
  // sum.
  const Value* Requantized(const Value* dividend, const Value* step) {
    const bool has_bias = Is(dividend, Fn::kAdd);
    const Value* scaled = has_bias ? dividend->operand() : dividend;
    if (step->dtype() != DType::kF32 || !Is(scaled, Fn::kMul) || !KnownSplat(step)) return nullptr;
    const Value* sums = scaled->operand();
    const Value* integers = sums->From<Cast>() != nullptr ? sums->operand() : sums;
    const bool has_whole_bias = Is(integers, Fn::kAdd) && integers->dtype() == DType::kI32;
    const Node* product = (has_whole_bias ? integers->operand() : integers)->producer;
    if (product == nullptr || !IsProduct(product->op)) return nullptr;
    const Node* activations = product->inputs[0]->producer;
    if (activations == nullptr || !IsWidening(*activations) || IsWidenedHalf(product->inputs[0]))
      return nullptr;
    auto in_steps = [&](const Value* value) { return b_.Emit(Map{Fn::kDiv}, {value, step}); };
    if (!has_bias) return b_.Emit(Map{Fn::kMul}, {sums, in_steps(scaled->operand(1))});
    return b_.Emit(Map{Fn::kFma},
                   {sums, in_steps(scaled->operand(1)), in_steps(dividend->operand(1))});
  }

  Builder& b_;
  const std::string& origin_;
  Remarks& remarks_;
};

}  // namespace

Graph NarrowProducts(const Graph& graph, Remarks& remarks) {
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const Value* value = Narrower(builder, node.origin, remarks).Rewritten(node.op, inputs);
    return value != nullptr ? std::optional(Values{value}) : std::nullopt;
  });
}

}  // namespace sylvite
