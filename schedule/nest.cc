#include "schedule/nest.h"

#include <algorithm>

namespace sylvite {

Contraction* Nest::contraction() {
  auto* tiles = std::get_if<WinogradTiles>(&family);
  return tiles != nullptr ? tiles : std::get_if<Contraction>(&family);
}

const Contraction* Nest::contraction() const { return const_cast<Nest*>(this)->contraction(); }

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
  auto visit_sides = [&](const std::vector<Side>& sides) {
    for (const Side& side : sides) {
      visit_all({side.taps, side.before, side.input_extent, side.input_stride, side.weight_stride,
                 side.stride, side.dilation});
    }
  };
  if (const Contraction* contraction = nest.contraction()) {
    visit_axes(contraction->sums);
    for (const auto& digit : contraction->digits) visit_all({digit.extent, digit.stride});
  }
  if (const auto* tiles = std::get_if<WinogradTiles>(&nest.family)) visit_sides(tiles->sides);
  if (const auto* stencil = std::get_if<Stencil>(&nest.family)) visit_sides(stencil->sides);
}

}  // namespace sylvite
