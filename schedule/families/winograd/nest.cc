#include <utility>

#include "schedule/families/winograd/family.h"

namespace sylvite {

std::optional<WinogradTiles> WinogradTiles::Arrange(const Node* leader, NestBuilder& builder) {
  if (leader == nullptr || leader->As<Winograd>() == nullptr) return std::nullopt;
  std::vector<Dim> input = builder.StridesOf(leader->inputs[0]);
  const std::vector<Dim> weights = builder.StridesOf(leader->inputs[1]);
  const Shape& shape = leader->inputs[1]->shape();
  const std::vector<Side> sides = TakeSides(*leader, input, weights);
  const Dim channel_stride = std::exchange(input.back(), 0);
  TiledProduct product = {.result = leader->output(),
                          .lhs = builder.AddAccess(leader->inputs[0], input),
                          .rhs = builder.AddAccess(leader->inputs[1], {weights.back()}),
                          .needs_own_panels = true};
  if (leader->output()->dtype() == DType::kF32)
    product.more_weights = &leader->As<Winograd>()->taps.value();
  product.AddSum(builder, shape[2], channel_stride, weights[2]);
  product.CutIntoStretches(*leader);
  product.AddSum(builder, shape[0] * shape[1], 0, weights[1]);
  return WinogradTiles{product, sides, static_cast<int>(shape[0].constant().value())};
}

}  // namespace sylvite
