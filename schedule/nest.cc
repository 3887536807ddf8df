#include "schedule/nest.h"

#include <algorithm>

namespace sylvite {

Shape Nest::StoredExtents() const {
  Shape extents;
  for (const Axis& axis : axes) extents.push_back(axis.extent);
  if (const auto* rows = std::get_if<Rows>(&family); rows != nullptr && !rows->stores_whole_rows) {
    extents[rows->axis()] = 1;
  }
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

void ForEachDim(const Nest& nest, const std::function<void(const Dim&)>& visit) {
  auto visit_all = [&](const std::vector<Dim>& dims) { std::ranges::for_each(dims, visit); };
  auto visit_axes = [&](const std::vector<Axis>& axes) {
    for (const Axis& axis : axes) {
      visit(axis.extent);
      visit_all(axis.strides);
    }
  };
  visit_axes(nest.axes);
  for (const Access& access : nest.accesses) visit(access.offset);
  for (const auto& [node, table] : nest.tables) visit_all({table.extent, table.stride});
  if (const auto* contraction = std::get_if<Contraction>(&nest.family)) {
    visit_axes(contraction->sums);
    for (const auto& digit : contraction->digits) visit_all({digit.extent, digit.stride});
  } else if (const auto* stencil = std::get_if<Stencil>(&nest.family)) {
    for (const Stencil::Side& side : stencil->sides) {
      visit_all({side.taps, side.before, side.input_extent, side.input_stride, side.weight_stride});
    }
  }
}

}  // namespace sylvite
