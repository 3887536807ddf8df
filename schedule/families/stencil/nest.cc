#include "ir/sliding.h"
#include "schedule/families/stencil/family.h"

namespace sylvite {

std::optional<Stencil> Stencil::Arrange(const Node* leader, NestBuilder& builder) {
  if (leader == nullptr) return std::nullopt;
  const auto* window = leader->As<Window>();
  if (window == nullptr && !IsDepthwise(*leader) && !HasNarrowGroups(*leader)) return std::nullopt;
  std::vector<Dim> input = builder.StridesOf(leader->inputs[0]);
  const std::vector<Dim> weights = window != nullptr ? std::vector<Dim>(window->taps.size(), 0)
                                                     : builder.StridesOf(leader->inputs[1]);
  const std::vector<Side> sides = TakeSides(*leader, input, weights);
  return Stencil{
      leader->output(),
      window != nullptr ? window->combine : Fn::kAdd,
      builder.AddAccess(leader->inputs[0], input),
      window != nullptr ? -1 : builder.AddAccess(leader->inputs[1], {weights.back()}),
      sides,
      window != nullptr ? 0 : leader->As<Conv>()->padding.value_or(0).offset(),
      window != nullptr ? std::nullopt : leader->As<Conv>()->dot,
      window != nullptr ? 1 : static_cast<int>(leader->inputs[1]->shape().end()[-2].offset()),
      window != nullptr ? 0 : weights.end()[-2]};
}

Dim Stencil::Terms() const {
  Dim taps = members;
  for (const Side& side : sides) taps = taps * side.taps;
  return taps;
}

}  // namespace sylvite
