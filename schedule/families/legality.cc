#include "schedule/families/legality.h"

#include <format>

namespace sylvite {
namespace {

// These two keep a kernel's compile time within seconds.
constexpr int kMostVectors = 32;
constexpr int kMostUnrolled = 512;
constexpr int kMostPerBlock = 1 << 16;

class Checker {
 public:
  Checker(const Nest& nest, const Target& target, Packing packing)
      : nest_(nest), target_(target), packing_(packing) {}

  void operator()(const PointwiseSchedule& s) {
    Check("vectors", s.vectors);
    Within("inner_axis", s.inner_axis, 0, std::ssize(nest_.axes) - 1);
    const bool is_short = nest_.axes.size() > 1 &&
                          nest_.axes[0].extent.constant().value_or(kMaxDim) <= kMostInterleaved;
    Require(!s.interleave || (is_short && s.inner_axis == 0),
            std::format("interleave is only for an innermost axis of up to {}, and no inner_axis",
                        kMostInterleaved));
  }

  void operator()(const RowsSchedule& s) { Check("vectors", s.vectors); }

  void operator()(const ContractionSchedule& s) {
    Check(s.tile);
    Within("tiles_per_block", s.tiles_per_block, 0, kMostPerBlock);
    Within("few_rows", s.few_rows, 0, kMostPerBlock);
    Require(s.few_rows == 0 || !nest_.axes[1].extent.constant(),
            "few_rows is only for a number of rows that is not known when compiling");
    Require(!s.copy_panel || !packing_.panels,
            "copy_panel is only for weights that are not constant");
    if (fault) return;
    Require(!s.wide_stores || s.tile.columns.width() <= most_lanes(),
            std::format("wide_stores is only for tiles of up to {} columns", most_lanes()));
  }

  void operator()(const WinogradSchedule& s) {
    Check(s.tile);
    Within("rows_per_block", s.rows_per_block, 1, kMostPerBlock);
    if (fault) return;
    const auto& tiles = std::get<WinogradTiles>(nest_.family);
    OnStack(tiles.side * tiles.side * s.tile.columns.lanes);
    OnStack(tiles.step() * tiles.step() * s.tile.columns.width());
  }

  void operator()(const StencilSchedule& s) {
    Check("channels", s.channels);
    Within("pixels", s.pixels, 1, kMostVectors);
    if (fault) return;
    Dim taps = 1;
    for (const Side& side : std::get<Stencil>(nest_.family).sides) taps = taps * side.taps;
    Require(!s.unroll_taps || taps.constant(), "unroll_taps is only for windows of a static size");
    Require(!s.split_borders || std::get<Stencil>(nest_.family).sides.size() > 1,
            "split_borders is only for windows of two or more dimensions");
    CheckTile(s.channels, s.pixels, s.unroll_taps ? taps.range().max : 1);
  }

  void Within(std::string_view name, int value, int least, int64_t most) {
    Require(least <= value && value <= most,
            std::format("{} must be in {}..{}, but is {}", name, least, most, value));
  }

  std::optional<std::string> fault;  // The first.

 private:
  void Require(bool holds, std::string message) {
    if (!holds && !fault) fault = std::move(message);
  }

  int most_lanes() const { return target_.isa.vector_bytes == 0 ? 1 : kMostLanes; }

  void Check(std::string_view name, Vectors vectors) {
    Within(std::format("the count of {}", name), vectors.count, 1, kMostVectors);
    Within(std::format("the lanes of {}", name), vectors.lanes, 1, most_lanes());
    if (!fault) OnStack(vectors.width());
  }

  void Check(const RegisterTile& tile) {
    Check("columns", tile.columns);
    Within("rows", tile.rows, 1, kMostVectors);
    Within("sum_unroll", tile.sum_unroll, 1, kMostVectors);
    Require(!tile.prefetch || packing_.panels || HasPlainRows(nest_),
            "prefetch is only for constant weights, or a matrix that is not transposed");
    if (fault) return;
    const Dim trips = FloorDiv(nest_.contraction()->sums[0].extent, packing_.terms_per_lane);
    Require(trips.constant().value_or(1) % tile.sum_unroll == 0,
            trips.constant()
                ? std::format("sum_unroll must divide the {} trips of the innermost sum",
                              ToString(trips))
                : "sum_unroll must be 1, as the sum's length is not static");
    CheckTile(tile.columns, tile.rows, tile.sum_unroll);
  }

  void CheckTile(Vectors columns, int rows, int64_t terms) {
    Require(columns.count * rows * terms <= kMostUnrolled,
            std::format("it unrolls {} multiply-adds, but at most {} may be",
                        columns.count * rows * terms, kMostUnrolled));
    OnStack(columns.width() * rows);
  }

  void OnStack(int64_t elements) {
    const int64_t bytes = elements * nest_.ElementBytes();
    Require(bytes <= kMostTileBytes,
            std::format("a tile takes {} bytes, but may take at most {}", bytes, kMostTileBytes));
  }

  const Nest& nest_;
  const Target& target_;
  Packing packing_;
};

}  // namespace

std::optional<std::string> FindFault(const Nest& nest, const Schedule& schedule,
                                     const Target& target, Packing packing) {
  Checker checker(nest, target, packing);
  std::visit(checker, schedule.family);
  if (!checker.fault) {
    checker.Within("task_loop", schedule.task_loop, 0, std::ssize(OuterLoops(nest, schedule)) - 1);
  }
  return checker.fault;
}

}  // namespace sylvite
