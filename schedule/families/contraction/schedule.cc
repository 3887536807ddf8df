#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "ir/typical_extents.h"
#include "schedule/families/contraction/family.h"

namespace sylvite {
namespace {

constexpr int kFewRows = 2;
// So many parts keep a few threads about equally busy.
constexpr int kEnoughBlocks = 12, kEnoughPanels = 4;

// A batch or a sequence is often of one. An image, which brings a third symbol, is not.
bool MayBeFew(const Dim& rows) {
  std::vector<Dim> symbols;
  CollectSymbols(rows, symbols);
  return !symbols.empty() && symbols.size() <= 2 && rows.range().min <= kFewRows;
}

// If the sum runs over a cache, the rows of a call with one query: a row for each head that shares
// the cache. Otherwise 0.
int RowsOfOneQuery(const Dim& rows, const Dim& depth) {
  if (rows.constant() || depth.constant() || ExactDiv(rows, depth)) return 0;
  int64_t heads = rows.offset();
  for (const Dim::Term& term : rows.terms()) heads = std::gcd(heads, term.coefficient);
  return heads <= kMostTileRows && rows.range().min <= heads ? static_cast<int>(heads) : 0;
}

// Whether it is one of the two products of attention over a cache, in a tile of the queries.
bool ReadsCache(const Contraction& c, const Dim& rows) {
  constexpr int64_t kMostRowsOfATile = 2048;
  return !c.panel.is_packed && rows.range().max <= kMostRowsOfATile &&
         (c.in_lanes != 0 || RowsOfOneQuery(rows, c.SumLength()) > 0);
}

// Whether the right operand's rows are so near that a panel uses enough of the cache's sets as it
// lies.
bool HasNearRows(const Nest& nest, const Contraction& c) {
  constexpr int kNearBytes = 256;
  const std::optional<int64_t> stride = c.sums[0].strides[c.rhs].constant();
  return c.sums.size() == 1 && stride &&
         std::abs(*stride) <=
             std::max(c.tile.columns.width(), kNearBytes / nest.StoredBytes(c.rhs));
}

// The tiles of a block of rows that stays in L2 while the panels stream past it. 0 means all.
int TilesInL2(const Sizing& sizing, const Contraction& c) {
  // Each block reads every panel again, or even copies it, which fewer rows would not repay.
  constexpr int kFewestRows = 32, kFewestRowsPerCopy = 144;
  const Nest& nest = sizing.nest;
  // A convolution's rows overlap, and so take less room than their length.
  const Dim step = c.digits.empty() ? 0 : c.digits[0].stride;
  const int64_t new_bytes =
      std::min(Typical(c.SumLength()), 2 * std::abs(Typical(step))) * nest.StoredBytes(c.lhs);
  const int64_t tile_bytes =
      (new_bytes + c.tile.columns.width() * nest.StoredBytes(Nest::kResult)) * c.tile.rows;
  const int64_t fit =
      std::max<int64_t>(sizing.core.l2_bytes / 2 / tile_bytes,
                        (c.copy_panel ? kFewestRowsPerCopy : kFewestRows) / c.tile.rows);
  if (!nest.extent(1).constant()) return static_cast<int>(fit);
  const auto tiles = static_cast<int64_t>(Steps(nest.extent(1), c.tile.rows));
  const int64_t blocks = (tiles + fit - 1) / fit;
  return blocks <= 1 ? 0 : static_cast<int>((tiles + blocks - 1) / blocks);
}

}  // namespace

void Contraction::Default(const Sizing& sizing) {
  const auto& [nest, isa, core, thrift] = sizing;
  const Dim &columns = nest.extent(0), &rows = nest.extent(1);
  const int few = panel.is_packed && MayBeFew(rows) ? kFewRows : 0;
  tile = BestTile(sizing, {.most_rows = AtMost(kMostTileRows, rows),
                           .most_vectors = core.sums_in_flight,
                           .tiles_of_rows = [&](int height) { return Steps(rows, height); },
                           .has_terms_in_line = sums[0].strides[lhs] == 1,
                           .few_rows = few})
             .first;
  lanes = sizing.Lanes();
  const int width = tile.columns.width();
  const int64_t depth = Typical(SumLength());
  const bool whole_tiles = columns.constant() && Typical(columns) % width == 0;
  const bool one_tile = rows.constant() && Typical(rows) <= tile.rows;
  const bool contiguous = nest.axes[0].strides[rhs] == 1;
  // Floats that are stored narrow are widened once for all the tiles, if there are several.
  const bool widens = result->dtype() == DType::kF32 && IsHalf(nest.accesses[rhs].stored) &&
                      Typical(rows) > 4 * tile.rows && depth * width * 4 <= core.l2_bytes / 2 &&
                      depth * width * 4 <= thrift.scratch_bytes;
  const bool is_awkward =
      !panel.is_packed && !(contiguous && whole_tiles && (one_tile || HasNearRows(nest, *this)));
  copy_panel = (widens || is_awkward) && !(in_lanes.constant() && in_lanes != 0);

  transposes_panel = CanTransposePanel(sizing);
  const int64_t right_bytes = depth * Typical(columns) * nest.StoredBytes(rhs);
  const int rows_of_query = panel.is_packed ? 0 : RowsOfOneQuery(rows, SumLength());
  if (panel.is_packed && right_bytes <= core.l1_bytes * 3 / 4) {
    copy_panel = false;
    tiles_per_block = 1;  // All panels stay in L1, so each row is written in one go.
  } else {
    tiles_per_block = TilesInL2(sizing, *this);
    const bool streams = copy_panel && HasPlainRows(nest) && right_bytes > core.l2_bytes / 4 &&
                         Typical(columns) > width;
    tile.prefetch =
        !thrift.small_code && (one_tile ? panel.is_packed && right_bytes > core.l2_bytes / 4
                                        : panel.is_packed || streams);
    if (ReadsCache(*this, rows)) tiles_per_block = 0;
  }

  const bool packs = nest.StoredBytes(Nest::kResult) < nest.ElementBytes() &&
                     core.packed_vectors.min <= tile.columns.count &&
                     tile.columns.count <= core.packed_vectors.max;
  wide_stores = whole_tiles && (packs || (sizing.HasLongChain() && width <= 4 * sizing.Lanes()));
  if (thrift.small_code) return;
  few_rows =
      rows_of_query > 0 && rows_of_query < tile.rows ? rows_of_query : std::min(few, tile.rows - 1);
  if (panel.is_packed && right_bytes > core.l2_bytes / 16 && tile.columns.lanes == lanes)
    most_low_vectors = isa.vector_registers / 2;
  // After a long sum, a round trip through the stack is lost in the noise, and saves code.
  const bool is_short =
      LeastNonZero(rows) >= 1024 ? depth <= 512 : depth <= (rows.constant() ? 256 : 32);
  unroll_stores =
      whole_tiles && is_short && std::ssize(nest.computed) <= core.longest_unrolled_epilogue;
}

void Contraction::Check(const Limits& limits) const {
  CheckTile(limits);
  Limits::Within("tiles_per_block", tiles_per_block, 0, kMostPerBlock);
  Limits::Within("few_rows", few_rows, 0, kMostPerBlock);
  Limits::Require(few_rows == 0 || !limits.nest.extent(1).constant(),
                  "few_rows is only for a number of rows that is not known when compiling");
  Limits::Require(!copy_panel || !panel.is_packed || IsHalf(limits.nest.accesses[rhs].stored),
                  "copy_panel is only for weights that are not constant, or are halves");
  Limits::Require(
      !wide_stores || tile.columns.width() <= limits.MostLanes(),
      std::format("wide_stores is only for tiles of up to {} columns", limits.MostLanes()));
}

// The loops are the tiles of a block, the panels, any blocks, and then the batches.
Footprint Contraction::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  const Dim tiles = CeilDiv(loops[1], tile.rows);
  loops[1] = CeilDiv(loops[0], tile.columns.width());
  loops[0] = tiles_per_block == 0 ? tiles : tiles_per_block;
  if (tiles_per_block > 0) loops.insert(loops.begin() + 2, CeilDiv(tiles, tiles_per_block));
  Footprint footprint = {.outer_loops = loops,
                         .multiply_adds = Product(nest.StoredExtents()) * SumLength(),
                         // With few rows, the time goes into reading the right operand.
                         .work = SumLength() * (ProvablyAtMost(nest.extent(1), kFewRows) ? 4 : 1)};
  if (few_rows > 0 || in_lanes != 0) {
    loops = nest.StoredExtents();
    loops[1] = SumLength() * 2 * nest.StoredBytes(rhs);
    footprint.reading_work = Product(loops);
  }
  // Threads that shared a block would each read all the weights for a part of it.
  if (panel.is_packed && tiles_per_block > 1 && !tiles.constant()) {
    if (LeastNonZero(footprint.outer_loops[2]) >= kEnoughBlocks) {
      footprint.best_task_loop = 2;
    } else if (footprint.outer_loops[1].offset() >= kEnoughPanels) {
      footprint.best_task_loop = 1;
    }
  }
  // A panel that is copied belongs to one thread, if there are enough to go round.
  if (ReadsCache(*this, nest.extent(1))) {
    const bool has_panels = !ProvablyAtMost(footprint.outer_loops[1], kEnoughPanels - 1);
    footprint.best_task_loop = copy_panel && has_panels ? 1 : 0;
  }
  // One tile of rows then meets every panel before the next tile's turn.
  if ((tiles_per_block == 1 || footprint.outer_loops[1] == 1) && digits.size() == 1 &&
      few_rows == 0 && in_lanes == 0 && std::ranges::all_of(sums, [&](const Axis& sum) {
        return ProvablyAtMost(0, sum.strides[lhs]);
      }))
    footprint.sweep = {lhs, 1, tile.rows, {{1, 0, digits[0].extent, digits[0].stride}}};
  footprint.dims.push_back(in_lanes);
  AppendDims(sums, footprint.dims);
  for (const Digit& digit : digits)
    footprint.dims.insert(footprint.dims.end(), {digit.extent, digit.stride});
  if (copy_panel)
    footprint.scratch = {SumLength() * tile.columns.width() * ByteSize(result->dtype())};
  return footprint;
}

}  // namespace sylvite
