#include "schedule/families/pointwise/family.h"

namespace sylvite {

std::optional<Pointwise> Pointwise::Arrange(const Node* leader, NestBuilder& builder) {
  if (leader != nullptr) return std::nullopt;
  builder.nest.axes = builder.Coalesced(builder.nest.axes);
  return Pointwise();
}

}  // namespace sylvite
