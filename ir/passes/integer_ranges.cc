#include "ir/passes/integer_ranges.h"

#include <algorithm>
#include <span>

#include "ir/elements.h"
#include "ir/evaluate.h"
#include "ir/passes/patterns.h"

namespace sylvite {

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
  if (integers.count() == 0) return {0, 0};
  return WithElementType(integers.dtype(), [&]<typename T>(T) {
    const auto [least, most] = std::ranges::minmax(std::span(integers.data<T>(), integers.count()));
    return Interval{CastElement<int64_t>(least), CastElement<int64_t>(most)};
  });
}

std::optional<Interval> RangeOf(const Value* value) {
  constexpr Interval kI16 = {INT16_MIN, INT16_MAX};
  const DType dtype = value->dtype();
  if (dtype == DType::kI8) return Interval{INT8_MIN, INT8_MAX};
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
  if (range && kI16.min <= range->min && range->max <= kI16.max) return range;
  return dtype == DType::kI16 ? std::optional(kI16) : std::nullopt;
}

bool IsDequantized(const Value* floats) {
  while (IsViewed(floats)) floats = floats->operand();
  return floats->dtype() == DType::kF32 && Is(floats, Fn::kMul) &&
         floats->operand()->From<Cast>() != nullptr && RangeOf(floats->operand()->operand());
}

int64_t MagnitudeOf(const Value* integers) {
  while (IsViewed(integers) || (integers->From<Cast>() != nullptr &&
                                ByteSize(integers->dtype()) > 1 && RangeOf(integers->operand()))) {
    integers = integers->operand();
  }
  const Interval range =
      IsMadeOfConstants(integers) ? RangeOf(Evaluated(integers)) : RangeOf(integers).value();
  return std::max(-range.min, range.max);
}

double MostSum(const Op& op, const Value* right, int64_t most_term) {
  const std::span<const Dim> shape = right->shape();
  const Dim terms = std::holds_alternative<Conv>(op) ? Product(shape.first(shape.size() - 1))
                                                     : shape[shape.size() - 2];
  return static_cast<double>(terms.range().max) * static_cast<double>(most_term);
}

bool FavoursIntegers(const Value* weights) {
  const Dim& depth = weights->shape()[weights->rank() - 2];
  return IsMadeOfConstants(Unbroadcast(weights)) && depth.constant().value_or(1) % 2 == 0;
}

}  // namespace sylvite
