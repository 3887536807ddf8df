#include "schedule/nest.h"

#include <algorithm>

namespace sylvite {

int Nest::StoredBytes(int access) const { return ByteSize(accesses[access].stored); }

Shape Nest::StoredExtents() const {
  Shape extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  if (folded_axis) extents[*folded_axis] = 1;
  return extents;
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
