#include "schedule/schedules/schedule.h"

#include <format>

namespace sylvite {
namespace {

std::string ToString(const Vectors& vectors) {
  return std::format("{}x{}", vectors.count, vectors.lanes);
}

std::string Describe(const PointwiseSchedule& s) {
  return std::format("pointwise vectors={}", ToString(s.vectors));
}

std::string Describe(const RowsSchedule& s) {
  return std::format("rows vectors={}", ToString(s.vectors));
}

std::string Describe(const ContractionSchedule& s) {
  return std::format(
      "contraction columns={} rows={} tiles_per_block={} sum_unroll={} unroll_stores={} "
      "copy_panel={}",
      ToString(s.columns), s.rows, s.tiles_per_block, s.sum_unroll, s.unroll_stores, s.copy_panel);
}

std::string Describe(const StencilSchedule& s) {
  return std::format("stencil channels={} pixels={} unroll_taps={}", ToString(s.channels), s.pixels,
                     s.unroll_taps);
}

void Tile(const Nest&, const PointwiseSchedule& s, Shape& loops) {
  loops[0] = CeilDiv(loops[0], s.vectors.width());
}

void Tile(const Nest& nest, const RowsSchedule& s, Shape& loops) {
  const Rows& rows = std::get<Rows>(nest.family);
  if (!rows.along_last) loops[0] = CeilDiv(loops[0], s.vectors.width());
  loops.erase(loops.begin() + rows.axis());
}

// The loops are the tiles of a block, the panels, any blocks, and then the batches.
void Tile(const Nest&, const ContractionSchedule& s, Shape& loops) {
  const Dim tiles = CeilDiv(loops[1], s.rows);
  loops[1] = CeilDiv(loops[0], s.columns.width());
  loops[0] = s.tiles_per_block == 0 ? tiles : s.tiles_per_block;
  if (s.tiles_per_block > 0) loops.insert(loops.begin() + 2, CeilDiv(tiles, s.tiles_per_block));
}

void Tile(const Nest&, const StencilSchedule& s, Shape& loops) {
  loops[0] = CeilDiv(loops[0], s.channels.width());
  loops[1] = CeilDiv(loops[1], s.pixels);
}

}  // namespace

std::string ToString(const Schedule& schedule) {
  return std::format("{} task_loop={}",
                     std::visit([](const auto& s) { return Describe(s); }, schedule.family),
                     schedule.task_loop);
}

std::vector<Dim> OuterLoops(const Nest& nest, const Schedule& schedule) {
  Shape loops = nest.StoredExtents();
  std::visit([&](const auto& s) { Tile(nest, s, loops); }, schedule.family);
  return loops;
}

std::vector<Dim> ScratchSizes(const Nest& nest, const Schedule& schedule) {
  std::vector<Dim> sizes;
  if (const auto* rows = std::get_if<Rows>(&nest.family)) {
    const int across =
        rows->along_last ? 1 : std::get<RowsSchedule>(schedule.family).vectors.width();
    for (const Value* kept : rows->kept) {
      sizes.push_back(nest.axes[rows->axis()].extent * across * ByteSize(kept->dtype()));
    }
  } else if (const auto* s = std::get_if<ContractionSchedule>(&schedule.family)) {
    const auto& contraction = std::get<Contraction>(nest.family);
    if (s->copy_panel) {
      sizes.push_back(SumLength(contraction) * s->columns.width() *
                      ByteSize(contraction.product->dtype()));
    }
  }
  return sizes;
}

Dim SumLength(const Contraction& contraction) {
  Dim length = 1;
  for (const Axis& sum : contraction.sums) length = length * sum.extent;
  return length;
}

}  // namespace sylvite
