#include <algorithm>
#include <limits>
#include <numeric>

#include "schedule/families/winograd/family.h"
#include "support/error.h"

namespace sylvite {

void WinogradTiles::Default(const Sizing& sizing) {
  // A wider tile of results would not fit a kernel's stack.
  constexpr int kMostTileVectors = 4;
  // In issue slots, for each vector of weights that a block reads again.
  constexpr double kRereadCost = 1.5;
  constexpr double kBeyondL2 = 1.15;
  Ensure(panel.is_packed, "a Winograd's weights are not constant");
  const auto& [nest, isa, core, thrift] = sizing;
  const int64_t per_row = Typical(CeilDiv(nest.extent(1), step()));
  const int64_t rows = Typical(CeilDiv(nest.extent(2), step()));
  const int64_t row_bytes = per_row * Typical(SumLength()) * InputBytes();
  const int64_t weight_bytes =
      Typical(nest.extent(0)) * Typical(SumLength()) * nest.StoredBytes(rhs);
  double least = std::numeric_limits<double>::infinity();
  for (int block = 1; block <= rows && (block == 1 || block * row_bytes <= 2 * core.l2_bytes);
       ++block) {
    const int64_t whole_blocks = rows / block;
    const auto tiles_of_rows = [&](int height) {
      return static_cast<double>(whole_blocks) * Steps(block * per_row, height) +
             (rows % block == 0 ? 0 : Steps(rows % block * per_row, height));
    };
    auto [best, cost] = BestTile(
        sizing, {kMostTileRows, kMostTileVectors, tiles_of_rows, /*has_terms_in_line=*/true});
    cost += kRereadCost * Steps(rows, block) * Steps(nest.extent(0), sizing.Lanes());
    // Inputs that outgrow L2 slow it down, unless the weights dwarf them anyway.
    if (2 * block * row_bytes > std::max<int64_t>(core.l2_bytes, weight_bytes)) cost *= kBeyondL2;
    if (cost >= least) continue;
    least = cost;
    tile = best;
    rows_per_block = block;
  }
  tile.prefetch = !thrift.small_code;
  const auto most_scratch = [&] {
    const std::vector<Dim> sizes = Measure(nest).scratch;
    return std::accumulate(sizes.begin(), sizes.end(), Dim(0)).range().max;
  };
  while (rows_per_block > 1 && most_scratch() > thrift.scratch_bytes) --rows_per_block;
}

void WinogradTiles::Check(const Limits& limits) const {
  CheckTile(limits);
  Limits::Within("rows_per_block", rows_per_block, 1, kMostPerBlock);
  limits.CheckOnStack(side * side * tile.columns.lanes);
  limits.CheckOnStack(step() * step() * tile.columns.width());
}

WinogradTiles::Storage WinogradTiles::StorageFor(const Nest& nest) const {
  constexpr int64_t kFloatsPerLine = 16;
  const int64_t lines = CeilDiv(Channels(), kFloatsPerLine).constant().value();
  const Dim per_block = CeilDiv(nest.extent(1), step()) * rows_per_block;
  return {(lines | 1) * kFloatsPerLine, FloorDiv(RoundUp(per_block, tile.rows), 2) * 2 + 1,
          RoundUp(nest.extent(1), step()) + window() - 1, rows_per_block * step() + window() - 1};
}

// The loops are the panels, the blocks and the batch.
Footprint WinogradTiles::Measure(const Nest& nest) const {
  const Storage storage = StorageFor(nest);
  const Dim per_channel = storage.tiles * side * side;
  const Dim blocks = CeilDiv(nest.extent(2), step() * rows_per_block);
  const Dim tiles = CeilDiv(nest.extent(1), step()) * CeilDiv(nest.extent(2), step());
  Footprint footprint = {
      .outer_loops = {CeilDiv(nest.extent(0), tile.columns.width()), blocks, nest.extent(3)},
      .scratch = {per_channel * storage.channels * InputBytes(),
                  per_channel * tile.columns.width() * ByteSize(DType::kF32)},
      .multiply_adds = nest.extent(0) * tiles * nest.extent(3) * SumLength(),
      .work = FloorDiv(SumLength(), step() * step())};
  if (is_tested()) {
    const Dim peak_bytes = storage.padded_width * storage.padded_rows * ByteSize(DType::kI32);
    footprint.scratch.insert(footprint.scratch.end(), {peak_bytes, storage.tiles});
  }
  // Tasks that share a block would each transform its inputs.
  if (Typical(blocks) >= 4) footprint.best_task_loop = 1;
  AppendDims(sums, footprint.dims);
  AppendDims(sides, footprint.dims);
  footprint.dims.insert(footprint.dims.end(), {storage.tiles, storage.padded_width});
  return footprint;
}

}  // namespace sylvite
