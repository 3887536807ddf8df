#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "schedule/families/blockwise/family.h"

namespace sylvite {
namespace {

// Changes an access to bytes into one to words of four. Gives false if they are not aligned so.
bool ReadAsWords(Nest& nest, const Blockwise::Operand& bytes) {
  Access& access = nest.accesses[bytes.access];
  std::vector<Dim*> distances = {&access.offset};
  for (Axis& axis : nest.axes) distances.push_back(&axis.strides[bytes.access]);
  const auto is_aligned = [](const Dim* distance) { return ExactDiv(*distance, 4).has_value(); };
  // A caller's bytes are not aligned, but every target with such an instruction loads them anyway.
  if (bytes.strides[0] != 1 || !std::ranges::all_of(distances, is_aligned)) return false;
  for (Dim* distance : distances) *distance = ExactDiv(*distance, 4).value();
  access.dtype = access.stored = DType::kU32;
  return true;
}

}  // namespace

std::optional<Blockwise> Blockwise::Arrange(const Node* leader, NestBuilder& builder) {
  using enum BlockMatMul::Operand;
  if (leader == nullptr || leader->As<BlockMatMul>() == nullptr) return std::nullopt;
  Blockwise family = {.op = *leader->As<BlockMatMul>(),
                      .result = leader->output(),
                      .blocks = leader->inputs[kScales]->shape()[1].offset()};
  for (const Value* input : leader->inputs) {
    const size_t index = family.parts.size();
    std::vector<Dim> strides = builder.StridesOf(input);
    if (index == kWords || index == kScales || index == kZeros) {
      family.parts.push_back({builder.AddAccess(input, {}), strides});
    } else {
      const Dim along_sum = std::exchange(strides.back(), 0);
      family.parts.push_back({builder.AddAccess(input, strides), {along_sum}});
    }
  }
  const Axis columns = builder.TakeAxis(0);
  builder.nest.axes = builder.Coalesced(builder.nest.axes);
  builder.nest.axes.insert(builder.nest.axes.begin(), columns);
  if (family.takes_words() && !ReadAsWords(builder.nest, family.parts[kLeft]))
    family.op.dot.reset();
  return family;
}

}  // namespace sylvite
