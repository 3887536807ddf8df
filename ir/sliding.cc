#include "ir/sliding.h"

#include <utility>

namespace sylvite {
namespace {

bool SuppliesPaddingOfFloats(const Node& node) {
  const auto* conv = node.As<Conv>();
  return conv != nullptr && conv->padding && node.output()->dtype() == DType::kF32;
}

}  // namespace

const Sliding& SlidingOf(const Node& node) {
  if (const auto* conv = node.As<Conv>()) return conv->sliding;
  if (const auto* winograd = node.As<Winograd>()) return winograd->sliding;
  return std::get<Window>(node.op).sliding;
}

Shape TapsOf(const Node& node) {
  if (const auto* window = node.As<Window>()) return window->taps;
  if (const auto* winograd = node.As<Winograd>())
    return Shape(2, winograd->taps ? winograd->taps->extents()[0] : 3);
  const Shape& weights = node.inputs[1]->shape();
  return {weights.begin(), weights.end() - 2};
}

bool IsDepthwise(const Node& node) {
  const auto* conv = node.As<Conv>();
  return conv != nullptr && conv->groups > 1 && node.inputs[0]->shape().back() == conv->groups &&
         node.output()->shape().back() == conv->groups;
}

bool HasNarrowGroups(const Node& node) {
  return SuppliesPaddingOfFloats(node) && node.As<Conv>()->groups > 1 && !IsDepthwise(node);
}

bool HasFewOutputs(const Node& node) {
  return SuppliesPaddingOfFloats(node) && node.As<Conv>()->groups == 1;
}

Dim Overhang(const Sliding& sliding, const Shape& taps, const Shape& input, size_t axis) {
  const Dim last = (sliding.extents[axis] - 1) * sliding.strides[axis] +
                   (taps[axis] - 1) * sliding.dilations[axis] - sliding.before[axis];
  return last + 1 - input[axis + 1];
}

Pad TakePadding(Sliding& sliding, const Shape& taps, const Shape& input) {
  Pad pad{std::vector<Dim>(input.size(), 0), std::vector<Dim>(input.size(), 0)};
  for (size_t i = 0; i < taps.size(); ++i) {
    pad.after[i + 1] = Max(Overhang(sliding, taps, input, i), 0);
    pad.before[i + 1] = std::exchange(sliding.before[i], 0);
  }
  return pad;
}

}  // namespace sylvite
