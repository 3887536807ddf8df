#include "schedule/nest.h"

#include <algorithm>
#include <ranges>

namespace sylvite {

int Nest::StoredBytes(int access) const { return ByteSize(accesses[access].stored); }

Shape Nest::StoredExtents() const {
  Shape extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  if (folded_axis) extents[*folded_axis] = 1;
  return extents;
}

const Node* Nest::AdditionTo(const Value* sums) const {
  const auto reads = [&](const Node* node) { return std::ranges::count(node->inputs, sums) > 0; };
  if (sums->dtype() != DType::kI32 || std::ranges::count_if(computed, reads) != 1) return nullptr;
  const Node* node = *std::ranges::find_if(computed, reads);
  const bool adds = node->op == Op(Map{Fn::kAdd}) || node->op == Op(Map{Fn::kSub});
  return adds && loads.contains(node->inputs[1]) ? node : nullptr;
}

Dim Nest::BytesMoved() const {
  Dim bytes = Product(StoredExtents()) * StoredBytes(kResult);
  for (int access = kResult + 1; access < std::ssize(accesses); ++access) {
    Dim walked = StoredBytes(access);
    for (const Axis& axis : axes) walked = walked * (axis.strides[access] != 0 ? axis.extent : 1);
    // A leader reads the whole of its operands, and a Gather a part of its table.
    const bool is_loaded = std::ranges::count(loads | std::views::values, access) > 0;
    const auto is_its = [&](const auto& table) { return table.second.access == access; };
    const Dim whole = accesses[access].base->type.bytes();
    bytes = bytes + (is_loaded || std::ranges::any_of(tables, is_its) ? walked : whole);
  }
  return bytes;
}

int Nest::ElementBytes() const {
  int bytes = ByteSize(stored->dtype());
  for (const Node* node : computed) {
    if (node->As<Gather>() != nullptr) continue;  // Its indices are seldom vectors.
    for (const Value* input : node->inputs) bytes = std::max(bytes, ByteSize(input->dtype()));
  }
  return bytes;
}

void AppendDims(std::span<const Axis> axes, std::vector<Dim>& dims) {
  for (const Axis& axis : axes) {
    dims.push_back(axis.extent);
    dims.insert(dims.end(), axis.strides.begin(), axis.strides.end());
  }
}

}  // namespace sylvite
