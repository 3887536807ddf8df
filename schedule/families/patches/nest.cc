#include <algorithm>
#include <utility>

#include "ir/sliding.h"
#include "schedule/families/patches/family.h"

namespace sylvite {

std::optional<Patches> Patches::Arrange(const Node* leader, NestBuilder& builder) {
  const auto* conv = leader != nullptr ? leader->As<Conv>() : nullptr;
  const auto* matmul = leader != nullptr ? leader->As<MatMul>() : nullptr;
  if (conv != nullptr ? IsDepthwise(*leader) : matmul == nullptr) return std::nullopt;
  const std::optional<std::string>& name = conv != nullptr ? conv->dot : matmul->dot;
  const auto dot = std::ranges::find(builder.dots, name.value_or(""), &Dot::name);
  if (dot == builder.dots.end() || dot->scalar_sum == ScalarSum::kNone) return std::nullopt;

  const Value* weights = leader->inputs[1];
  std::vector<Dim> left = builder.StridesOf(leader->inputs[0]), right = builder.StridesOf(weights);
  std::vector<Side> sides = conv != nullptr ? TakeSides(*leader, left, right) : std::vector<Side>();
  const auto is_one_pixel = [](const Side& side) {
    return side.taps == 1 && !side.pads_before && !side.pads_after;
  };
  if (std::ranges::all_of(sides, is_one_pixel)) {
    for (size_t i = 0; i < sides.size(); ++i)
      left[sides.size() - i] = sides[i].input_stride * sides[i].stride;
    sides.clear();
  }
  const Dim channel_stride = std::exchange(left.back(), 0),
            term_stride = std::exchange(right.end()[-2], 0);
  const Dim channels = weights->shape().end()[-2];
  Patches family = {
      {.result = leader->output(),
       .lhs = builder.AddAccess(leader->inputs[0], left),
       .rhs = builder.AddAccess(weights, conv != nullptr ? std::vector{right.back()} : right),
       .chosen_dot = name,
       .needs_own_panels = true},
      sides,
      static_cast<int>(channels.offset()),
      channel_stride,
      conv != nullptr ? conv->padding.value_or(0).offset() : 0};
  family.AddSum(builder, conv != nullptr ? channels * Product(TapsOf(*leader)) : channels, 1,
                conv != nullptr ? weights->shape().back() : term_stride);

  std::vector<Axis>& axes = builder.nest.axes;
  if (conv != nullptr && conv->groups > 1)
    builder.SplitOffGroups(conv->groups, family.lhs, channel_stride * channels);
  if (sides.empty()) {
    const Axis columns = builder.TakeAxis(0);
    axes = builder.Coalesced(axes);
    if (axes[0].strides[family.rhs] != 0) axes.insert(axes.begin(), builder.UnitAxis());
    axes.insert(axes.begin(), columns);
  }
  return family;
}

}  // namespace sylvite
