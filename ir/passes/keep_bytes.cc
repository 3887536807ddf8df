#include "ir/passes/keep_bytes.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/passes/byte_functions.h"
#include "ir/passes/integer_ranges.h"
#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

// If the floats are bytes less a zero point and times a scale, that function.
std::optional<ElementFunction> Dequantizing(const Value* floats) {
  constexpr size_t kMostSteps = 4;
  if (floats->dtype() != DType::kF32) return std::nullopt;
  const Value* first = floats;
  for (size_t i = 0; i < kMostSteps && first->producer != nullptr && !IsByte(first) &&
                     IsElementwise(first->producer->op);
       ++i) {
    first = first->operand();
  }
  if (!IsByte(first) || IsMadeOfConstants(first)) return std::nullopt;
  return TraceFunction(floats, IsByte);
}

// Whether the greatest byte of each window gives its greatest float. A window of padding alone has
// none.
bool KeepsMaximum(const Window& window, const ElementFunction& function) {
  for (size_t i = 0; i < window.taps.size(); ++i) {
    const Dim overhang = Overhang(window.sliding, window.taps, function.source->shape(), i);
    if (window.sliding.dilations[i] != 1 || !ProvablyAtMost(1, function.source->shape()[i + 1]) ||
        !ProvablyAtMost(Max(window.sliding.before[i], overhang) + 1, window.taps[i]))
      return false;
  }
  const Tensor table = function.Table();
  std::vector<float> in_order(table.data<float>(), table.data<float>() + table.count());
  if (function.source->dtype() == DType::kI8) std::ranges::rotate(in_order, in_order.begin() + 128);
  const auto fails_to_rise = [](float a, float b) { return !(a < b); };
  return window.combine == Fn::kMax &&
         std::ranges::adjacent_find(in_order, fails_to_rise) == in_order.end();
}

// The byte that gives just this float, or null.
const Value* ByteFor(Builder& b, const ElementFunction& function, const Value* filler) {
  const std::optional<Tensor> wanted = KnownSplat(filler);
  const Tensor table = function.Table();
  for (int64_t byte = 0; wanted && byte < table.count(); ++byte) {
    if (table.Strided({}, {}, byte) == *wanted) return b.IntScalar(function.source->dtype(), byte);
  }
  return nullptr;
}

const Value* DequantizeAfter(Builder& b, const Op& op, Values inputs) {
  const auto* window = std::get_if<Window>(&op);
  const bool joins = std::holds_alternative<Concat>(op), pads = std::holds_alternative<Pad>(op);
  if (!IsView(op) && !std::holds_alternative<Gather>(op) && window == nullptr && !joins && !pads)
    return nullptr;
  const std::optional<ElementFunction> function = Dequantizing(inputs[0]);
  if (!function || (window != nullptr && !KeepsMaximum(*window, *function))) return nullptr;
  inputs[0] = function->source;
  if (pads) inputs[1] = ByteFor(b, *function, inputs[1]);
  for (const Value*& part : std::span(inputs).subspan(joins ? 1 : inputs.size())) {
    const std::optional<ElementFunction> other = Dequantizing(part);
    const bool is_alike = other && other->source->dtype() == function->source->dtype() &&
                          other->Table() == function->Table();
    part = is_alike ? other->source : nullptr;
  }
  return std::ranges::count(inputs, nullptr) == 0 ? function->Apply(b, b.Emit(op, inputs))
                                                  : nullptr;
}

// Whether the value is rearranged or joined, and no element is repeated.
bool IsMoved(const Value* value) {
  return value->From<Concat>() != nullptr || (IsViewed(value) && !value->From<Broadcast>());
}

// Gives the bytes of `moved`, from as far up as its floats are only moved, and for nothing else.
const Value* QuantizeBefore(Builder& b, const ElementFunction& function, const Value* moved,
                            const Users& users, const Copies& copies) {
  Values parts;
  for (const Value* part : moved->producer->inputs) {
    const bool goes_on = IsMoved(part) && users.at(part).size() == 1;
    parts.push_back(goes_on ? QuantizeBefore(b, function, part, users, copies)
                            : function.Apply(b, copies(part)));
  }
  return b.Emit(moved->producer->op, parts);
}

// If the bytes are made from floats that were moved just for that, the function from those.
std::optional<ElementFunction> QuantizingOfMoved(const Value* bytes, const Users& users) {
  auto function = IsByte(bytes) ? TraceFunction(bytes, IsByte) : std::nullopt;
  if (!function || function->source->dtype() != DType::kF32 || !IsMoved(function->source))
    return std::nullopt;
  const auto is_private = [&](const Value* value) {
    return std::ranges::all_of(users.at(value), [&](const Node* user) {
      return std::ranges::count(function->nodes, user) != 0;
    });
  };
  // A part of a tensor that others read too is cheaper to quantise than the whole.
  const Value* moved = function->source;
  while (IsViewed(moved) && users.at(moved->operand()).size() == 1) moved = moved->operand();
  return is_private(function->source) && !IsViewed(moved) ? function : std::nullopt;
}

// The codes, zero points and scales of dequantised constants, element by element.
using Weights = std::array<Tensor, 3>;

std::optional<Weights> Rearranged(const Value* floats) {
  if (IsViewed(floats) || floats->From<Gather>() != nullptr) {
    const Node& node = *floats->producer;
    Op op = node.op;
    bool is_known = IsView(op) || IsMadeOfConstants(node.inputs[1]);
    ForEachDim(op, [&](const Dim& dim) { is_known = is_known && dim.constant(); });
    if (!is_known) return std::nullopt;
    std::optional<Weights> weights = Rearranged(node.inputs[0]);
    if (!weights) return weights;
    for (Tensor& part : *weights) {
      std::vector<Tensor> inputs = {part};
      if (!IsView(node.op)) inputs.push_back(Evaluated(node.inputs[1]));
      part = EvaluateOp(node.op, inputs);
    }
    return weights;
  }
  if (!IsDequantized(floats) || !std::ranges::all_of(floats->producer->inputs, IsMadeOfConstants))
    return std::nullopt;
  const Value* centered = floats->operand()->operand();
  if (!Is(centered, Fn::kSub) || centered->operand()->From<Cast>() == nullptr) return std::nullopt;
  return Weights{Evaluated(centered->operand()->operand()), Evaluated(centered->operand(1)),
                 Evaluated(floats->operand(1))};
}

// The same weights with a zero point and a scale for each filter, or null.
const Value* ByFilters(Builder& b, const Value* floats) {
  const bool is_plain = IsDequantized(floats) && floats->From<Reshape>() == nullptr;
  const std::optional<Weights> weights = is_plain ? std::nullopt : Rearranged(floats);
  if (!weights || floats->type.count() == 0) return nullptr;
  const auto& [codes, zeros, scales] = *weights;
  const auto per_filter = [&](const Tensor& all) -> const Value* {
    Ints strides(all.extents().size(), 0);
    strides.back() = 1;
    if (all.Strided(all.extents(), strides, 0) != all) return nullptr;
    const bool is_one =
        all.Strided({all.extents().back()}, {0}, 0) == all.Strided({all.extents().back()}, {1}, 0);
    return b.Literal(all.Strided({is_one ? 1 : all.extents().back()}, {1}, 0));
  };
  const Value *zero = per_filter(zeros), *scale = per_filter(scales);
  if (zero == nullptr || scale == nullptr) return nullptr;
  const Value* centered =
      b.Apply(Fn::kSub, {b.Emit(Cast{zeros.dtype()}, {b.Literal(codes)}), zero});
  return b.Apply(Fn::kMul, {b.Emit(Cast{DType::kF32}, {centered}), scale});
}

}  // namespace

Graph KeepBytes(const Graph& graph) {
  const Graph sunk = Rewrite(graph, [](Builder& b, const Node& node, const Values& inputs) {
    const Value* result = DequantizeAfter(b, node.op, inputs);
    if (const Value* weights = node.As<Conv>() != nullptr ? ByFilters(b, inputs[1]) : nullptr)
      result = b.Emit(node.op, {inputs[0], weights});
    return result != nullptr ? std::optional(Values{result}) : std::nullopt;
  });
  const Users users = FindUsers(sunk.body);
  return RewriteFar(sunk, [&](Builder& b, const Node& node, const Values&, const Copies& copies) {
    const auto function =
        IsElementwise(node.op) ? QuantizingOfMoved(node.output(), users) : std::nullopt;
    return function ? std::optional(
                          Values{QuantizeBefore(b, *function, function->source, users, copies)})
                    : std::nullopt;
  });
}

}  // namespace sylvite
