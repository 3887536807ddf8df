#include "ir/passes/choose_convolutions.h"

#include <algorithm>
#include <cmath>

#include "ir/rewrite.h"
#include "ir/sliding.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

// Each run of `members` channels comes `times` in a row.
const Value* RepeatGroups(Builder& b, const Value* x, int64_t members, int64_t times) {
  const Shape pixels(x->shape().begin(), x->shape().end() - 1);
  const auto with_channels = [&](const Shape& channels) {
    Shape shape = pixels;
    shape.insert(shape.end(), channels.begin(), channels.end());
    return shape;
  };
  const Dim groups = FloorDiv(x->shape().back(), members);
  x = b.Emit(Reshape{with_channels({groups, 1, members})}, {x});
  x = b.Emit(Broadcast{with_channels({groups, times, members})}, {x});
  return b.Emit(Reshape{with_channels({groups * times * members})}, {x});
}

// Compares the two in multiply-adds of a vector, for each pixel of the result.
bool PlanesAreFaster(const Sliding& sliding, const Value* images, const Ints& weights,
                     const VectorUnit& unit) {
  constexpr double kPerShuffledVector = 8, kProductOverhead = 1.15;
  const int lanes = unit.lanes;
  // Without shuffles, or without neighbouring channels, a vector is put together lane by lane.
  const double per_store = unit.shuffles_cheaply ? kPerShuffledVector : 5.0 * lanes;
  const bool is_scattered = weights.end()[-2] == 1 || images->From<Transpose>() != nullptr;
  const double per_copy = std::max(per_store, is_scattered ? 3.0 * lanes : 0);
  const auto outputs = static_cast<double>(weights.back());
  double terms = static_cast<double>(weights.end()[-2]), copied = terms, width = 1;
  bool is_pointwise = true;
  for (size_t i = 0; i < sliding.extents.size(); ++i) {
    terms *= static_cast<double>(weights[i]);
    copied *= static_cast<double>(std::min(sliding.strides[i], weights[i]));
    is_pointwise &= weights[i] == 1 && sliding.strides[i] == 1 && sliding.before[i] == 0;
    const Dim& extent = sliding.extents[i];
    const int64_t typical =
        extent.constant().value_or(std::min(extent.range().max, typical::kLoopExtent));
    width = static_cast<double>(typical) * (is_pointwise ? width : 1);
  }
  const double vectors = std::ceil(width / lanes) / width;
  return width >= lanes && outputs < lanes &&
         vectors * (terms * outputs + per_copy * copied + per_store * outputs) <
             terms * kProductOverhead;
}

const Value* Choose(Builder& b, const Node& node, const Values& inputs, const VectorUnit& unit) {
  const auto* constant = inputs[1]->From<Constant>();
  if (constant == nullptr || inputs[1]->dtype() != DType::kF32 || IsDepthwise(node)) return nullptr;
  Conv conv = *node.As<Conv>();
  conv.padding = 0;
  const Ints& weights = constant->value.extents();
  if (conv.groups == 1) {
    const auto is_one = [](int64_t dilation) { return dilation == 1; };
    const bool suits = std::ranges::all_of(conv.sliding.dilations, is_one) &&
                       PlanesAreFaster(conv.sliding, inputs[0], weights, unit);
    return suits ? b.Emit(conv, inputs) : nullptr;
  }

  const int64_t members = weights.end()[-2], outputs = weights.back() / conv.groups;
  if ((unit.shuffles_cheaply ? 2 : 4) * outputs > unit.lanes || outputs % members != 0)
    return nullptr;
  conv.groups *= outputs / members;
  return b.Emit(conv, {RepeatGroups(b, inputs[0], members, outputs / members), inputs[1]});
}

}  // namespace

Graph ChooseConvolutions(const Graph& graph, const VectorUnit& unit) {
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const Value* chosen =
        node.As<Conv>() != nullptr ? Choose(builder, node, inputs, unit) : nullptr;
    return chosen != nullptr ? std::optional(Values{chosen}) : std::nullopt;
  });
}

}  // namespace sylvite
