#include <algorithm>
#include <limits>

#include "schedule/families/patches/family.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The instructions of one trip of the inner loop, or 0 if the registers do not suffice.
int TripCost(ScalarSum form, int rows, int columns, int registers) {
  constexpr int kAddresses = 3;
  const int sums = rows * columns;
  const auto within = [&](int needed, int cost) {
    return needed + kAddresses <= registers ? cost : 0;
  };
  switch (form) {
    case ScalarSum::kTwoColumns:
      return columns % 2 != 0 ? 0 : within((sums + columns) / 2 + 3, sums + rows + 2 * columns);
    case ScalarSum::kHalvesOfWords:
      return within(sums + 2 * columns + 3, 2 * sums + rows + 3 * columns);
    case ScalarSum::kAcrossLanes:
      // A sum must lie in an even register, and each row takes one of the others.
      return sums < registers / 2 && rows < registers / 2 - 1 ? sums + rows + columns : 0;
    default:
      return within(sums + (rows == 1 ? 1 : columns) + registers / 14 + 1, sums + rows + columns);
  }
}

}  // namespace

void Patches::Default(const Sizing& sizing) {
  constexpr int kTileCost = 8, kTailCost = 24, kResultCost = 8, kMostColumns = 8;
  const auto& [nest, isa, core, thrift] = sizing;
  Ensure(form() != ScalarSum::kNone, "a product for a small core cannot be packed");
  const int64_t trips = sums[0].extent.offset() / dot->terms;
  const int lanes = form() == ScalarSum::kAcrossLanes ? isa.vector_bytes / 4 : 1;
  double least = std::numeric_limits<double>::infinity();
  for (int rows = 1; rows <= AtMost(kMostTileRows, nest.extent(1)); ++rows) {
    for (int columns = 1; columns <= kMostColumns; ++columns) {
      if (lanes == 1 && thrift.panel_width != 0 && columns != thrift.panel_width) continue;
      const int trip = TripCost(form(), rows, columns, isa.integer_registers);
      // A last panel that is not whole costs every tile some tests.
      const int tests =
          nest.extent(0) == RoundUp(nest.extent(0), std::max(columns, lanes)) ? 0 : kTailCost;
      const double cost =
          Steps(nest.extent(1), rows) * Steps(nest.extent(0), columns) *
          static_cast<double>(trips * trip + tests + kTileCost + kResultCost * rows * columns);
      if (trip == 0 || cost >= least || (lanes > 1 && lanes % columns != 0)) continue;
      least = cost;
      tile = {.columns = {lanes, lanes > 1 ? 1 : columns}, .rows = rows};
      columns_at_once = columns;
    }
  }
  // LLVM would lift all the loads of a sum without a loop out of the loop over panels, and spill
  // them.
  const bool is_held = lanes > 1 && trips * tile.rows < isa.vector_registers - 1;
  const int trip = TripCost(form(), tile.rows, columns_at_once, isa.integer_registers);
  // Vectors are loaded from only a short way beside an address, and their loops cost next to
  // nothing.
  const int most = lanes > 1 ? 3 : std::min((thrift.small_code ? 40 : 200) / trip, kMostVectors);
  for (int count = 2; count <= most && count <= (is_held ? trips : trips / 2); ++count) {
    if (trips % count == 0) tile.sum_unroll = count;
  }
  split_borders = !thrift.small_code && !sides.empty();
  unroll_stores = !thrift.small_code && nest.computed.size() <= 48;
}

void Patches::Check(const Limits& limits) const {
  CheckTile(limits);
  Limits::Require(!tile.prefetch, "a product for a small core cannot prefetch");
  Limits::Require(!split_borders || !sides.empty(), "split_borders is only for a window");
  Limits::Within("columns_at_once", columns_at_once, 1, tile.columns.width());
  Limits::Require(tile.columns.width() % columns_at_once == 0,
                  "columns_at_once must divide the columns");
  Limits::Require(form() != ScalarSum::kTwoColumns || columns_at_once % 2 == 0,
                  "columns_at_once must be even");
}

// The loops are the panels, the tiles of rows, and then the other axes.
Footprint Patches::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  loops[0] = CeilDiv(loops[0], tile.columns.width());
  loops[1] = CeilDiv(loops[1], tile.rows);
  Footprint footprint = {
      .outer_loops = loops,
      .dims = {channel_stride},
      .multiply_adds = Product(nest.StoredExtents()) * (SumLength() - spare_terms),
      .work = SumLength()};
  if (!copies_words()) footprint.scratch.push_back(SumLength() * tile.rows);
  if (form() == ScalarSum::kHalvesOfWords) footprint.scratch.push_back(2 * SumLength() * tile.rows);
  // With a loop over panels, a tile's terms are all copied before its first result is written.
  if (ProvablyAtMost(0, channel_stride))
    footprint.sweep = {lhs, 1, tile.rows, StepsOf(sides),
                       /*reads_first=*/ProvablyAtMost(2, loops[0])};
  AppendDims(sides, footprint.dims);
  return footprint;
}

}  // namespace sylvite
