#include "schedule/families/schedule.h"

namespace sylvite {
namespace {

void Tile(const Nest&, const PointwiseSchedule& s, Shape& loops) {
  if (s.interleave) loops.erase(loops.begin());
  loops[0] = CeilDiv(loops[0], s.vectors.width());
}

void Tile(const Nest& nest, const RowsSchedule& s, Shape& loops) {
  const Rows& rows = std::get<Rows>(nest.family);
  if (!rows.along_last) loops[0] = CeilDiv(loops[0], s.vectors.width());
  loops.erase(loops.begin() + rows.axis());
}

// The loops are the tiles of a block, the panels, any blocks, and then the batches.
void Tile(const Nest&, const ContractionSchedule& s, Shape& loops) {
  const Dim tiles = CeilDiv(loops[1], s.tile.rows);
  loops[1] = CeilDiv(loops[0], s.tile.columns.width());
  loops[0] = s.tiles_per_block == 0 ? tiles : s.tiles_per_block;
  if (s.tiles_per_block > 0) loops.insert(loops.begin() + 2, CeilDiv(tiles, s.tiles_per_block));
}

// The loops are the panels, the blocks and the batch.
void Tile(const Nest& nest, const WinogradSchedule& s, Shape& loops) {
  const int step = std::get<WinogradTiles>(nest.family).step();
  loops = {CeilDiv(loops[0], s.tile.columns.width()), CeilDiv(loops[2], step * s.rows_per_block),
           loops[3]};
}

void Tile(const Nest&, const StencilSchedule& s, Shape& loops) {
  loops[0] = CeilDiv(loops[0], s.channels.width());
  loops[1] = CeilDiv(loops[1], s.pixels);
}

}  // namespace

const RegisterTile* Schedule::tile() const {
  if (const auto* s = std::get_if<WinogradSchedule>(&family)) return &s->tile;
  const auto* s = std::get_if<ContractionSchedule>(&family);
  return s != nullptr ? &s->tile : nullptr;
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
      sizes.push_back(SumLength(contraction) * s->tile.columns.width() *
                      ByteSize(contraction.product->dtype()));
    }
  } else if (const auto* s = std::get_if<WinogradSchedule>(&schedule.family)) {
    const WinogradStorage storage = StorageOf(nest, *s);
    const Dim per_channel =
        storage.tiles * nest.contraction()->sums[1].extent * ByteSize(DType::kF32);
    sizes = {per_channel * storage.channels, per_channel * s->tile.columns.width(),
             storage.padded_width * storage.padded_rows * ByteSize(DType::kI32), storage.tiles};
  }
  return sizes;
}

WinogradStorage StorageOf(const Nest& nest, const WinogradSchedule& schedule) {
  constexpr int64_t kPerLine = 16;
  const auto& tiles = std::get<WinogradTiles>(nest.family);
  const int64_t lines = CeilDiv(tiles.sums[0].extent, kPerLine).constant().value();
  const int rows = schedule.tile.rows;
  const Dim per_block = CeilDiv(nest.axes[1].extent, tiles.step()) * schedule.rows_per_block;
  return {(lines | 1) * kPerLine, FloorDiv(RoundUp(per_block, rows), 2) * 2 + 1,
          RoundUp(nest.axes[1].extent, tiles.step()) + 2,
          schedule.rows_per_block * tiles.step() + 2};
}

Dim MultiplyAdds(const Nest& nest) {
  Shape extents = nest.StoredExtents();
  if (const auto* tiles = std::get_if<WinogradTiles>(&nest.family)) {
    for (const int axis : {1, 2}) extents[axis] = CeilDiv(extents[axis], tiles->step());
  }
  if (const Contraction* contraction = nest.contraction())
    return Product(extents) * SumLength(*contraction);
  const auto* stencil = std::get_if<Stencil>(&nest.family);
  if (stencil == nullptr || stencil->weights < 0) return 0;
  for (const Side& side : stencil->sides) extents.push_back(side.taps);
  return Product(extents);
}

bool HasPlainRows(const Nest& nest) {
  const Contraction& contraction = *nest.contraction();
  return contraction.sums.size() == 1 && nest.axes[0].strides[contraction.rhs] == 1;
}

Dim SumLength(const Contraction& contraction) {
  Dim length = 1;
  for (const Axis& sum : contraction.sums) length = length * sum.extent;
  return length;
}

}  // namespace sylvite
