#include "schedule/families/defaults.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "ir/typical_extents.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Two multiply-add pipes, each four cycles deep, are kept busy by this many independent sums.
constexpr int kSumsInFlight = 8;
// Each row of a register tile may need an address register.
constexpr int kMostRows = 8;
// Operations, as an exponential has.
constexpr size_t kLongChain = 20;
// With more in a tile of a 3x3 window, NEON spills.
constexpr int kMostPixels = 14;
// A block reads every panel again, or even copies it, which fewer rows would not repay.
constexpr int kFewestBlockRows = 32;
constexpr int kFewestRowsPerCopy = 144;
constexpr int kFewRows = 2;
constexpr int kPerLine = 16;  // Of f32.
// Some ten microseconds of work, in multiply-adds: below that, waking a thread costs more.
constexpr int64_t kWorkPerTask = 1 << 18;
// Moving an element through memory costs about as much as this many multiply-adds.
constexpr int64_t kWorkPerElement = 12;

int64_t Typical(const Dim& extent) {
  if (const auto known = extent.constant()) return *known;
  return std::max<int64_t>(std::min(extent.range().max, typical::kLoopExtent), 1);
}

// The steps that cover `extent`. At run time, half of a last step is wasted on average.
double Steps(const Dim& extent, int step) {
  const double exact = static_cast<double>(Typical(extent)) / step;
  return extent.constant() ? std::ceil(exact) : exact + (step - 1) / (2.0 * step);
}

int AtMost(int limit, const Dim& extent) {
  return static_cast<int>(std::clamp<int64_t>(Typical(extent), 1, limit));
}

// Up to `count` vectors, narrowed to fit a static extent that is short.
Vectors Fit(int lanes, int count, const Dim& extent) {
  if (!extent.constant()) return {lanes, count};
  lanes = AtMost(lanes, extent);
  return {lanes, AtMost(count, FloorDiv(extent, lanes))};
}

class Chooser {
 public:
  Chooser(const Nest& nest, const Target& target, Packing packing)
      : nest_(nest),
        target_(target),
        packing_(packing),
        lanes_(std::max(target.isa.vector_bytes / nest.ElementBytes(), 1)) {}

  Schedule operator()(const Pointwise&) const {
    // Planes become pixels. RVV would shuffle them by gathers.
    if (TransposedAxis() == 1 && extent(0).constant().value_or(kMaxDim) <= kMostInterleaved &&
        nest_.axes[1].strides[Nest::kResult] == extent(0) &&
        target_.isa.shared_factor != SharedFactor::kScalar) {
      return {PointwiseSchedule{.vectors = Fit(lanes_, 1, extent(1)), .interleave = true}};
    }
    return {PointwiseSchedule{Fit(WideLanes(), 1, extent(0)), TransposedAxis()}};
  }

  Schedule operator()(const Rows& rows) const {
    // Down a column each sum waits for the one before, so several vectors go together.
    const bool sums_only = !rows.along_last && nest_.computed.size() <= 4 && extent(0).constant();
    return {
        RowsSchedule{Fit(rows.along_last ? WideLanes() : lanes_, sums_only ? 4 : 1, extent(0))}};
  }

  Schedule operator()(const Contraction& contraction) const {
    ContractionSchedule s{.tile = BestTile([&](int rows) { return Steps(extent(1), rows); },
                                           AtMost(kMostRows, extent(1)), kSumsInFlight)
                                      .first};
    const int width = s.tile.columns.width();
    const int64_t depth = Typical(SumLength(contraction));
    const bool whole_tiles = extent(0).constant() && Typical(extent(0)) % width == 0;
    const bool one_tile = extent(1).constant() && Typical(extent(1)) <= s.tile.rows;
    const bool contiguous = nest_.axes[0].strides[contraction.rhs] == 1;
    // Panels whose rows are this near use enough of the cache's sets as they lie.
    constexpr int64_t kNarrowBytes = 256;
    const std::optional<int64_t> stride = contraction.sums[0].strides[contraction.rhs].constant();
    const bool is_narrow =
        contraction.sums.size() == 1 && stride &&
        std::abs(*stride) <= std::max<int64_t>(width, kNarrowBytes / BytesOf(contraction.rhs));
    s.copy_panel = !packing_.panels && !(contiguous && whole_tiles && (one_tile || is_narrow));

    if (packing_.panels &&
        depth * Typical(extent(0)) * BytesOf(contraction.rhs) <= target_.core.l1_bytes * 3 / 4) {
      s.tiles_per_block = 1;  // All panels stay in L1, so write each row in one go.
    } else {
      // A block of rows stays in L2 while the panels stream past it.
      // A convolution's rows overlap, and so take less room than their length.
      const Dim step = contraction.digits.empty() ? 0 : contraction.digits[0].stride;
      const int64_t new_bytes =
          std::min(depth, 2 * std::abs(Typical(step))) * BytesOf(contraction.lhs);
      const int64_t tile_bytes = (new_bytes + width * BytesOf(Nest::kResult)) * s.tile.rows;
      const int64_t fit =
          std::max<int64_t>(target_.core.l2_bytes / 2 / tile_bytes,
                            (s.copy_panel ? kFewestRowsPerCopy : kFewestBlockRows) / s.tile.rows);
      const auto tiles = static_cast<int64_t>(Steps(extent(1), s.tile.rows));
      const int64_t blocks = (tiles + fit - 1) / fit;
      s.tiles_per_block = static_cast<int>(!extent(1).constant() ? fit
                                           : blocks <= 1         ? 0
                                                                 : (tiles + blocks - 1) / blocks);
      const bool is_large =
          depth * Typical(extent(0)) * BytesOf(contraction.rhs) > target_.core.l2_bytes / 4;
      s.tile.prefetch = !one_tile && (packing_.panels || (s.copy_panel && HasPlainRows(nest_) &&
                                                          is_large && Typical(extent(0)) > width));
    }

    if (MayHaveFewRows()) s.few_rows = std::min(kFewRows, s.tile.rows - 1);

    // After a long sum, a round trip through the stack is lost in the noise, and saves code.
    s.unroll_stores = whole_tiles && extent(1).constant() && IsEpilogueShort(6) && depth <= 256;
    const bool packs_well = target_.isa.shared_factor == SharedFactor::kLane ||
                            (target_.isa.integers.pairs && s.tile.columns.count == 2);
    s.wide_stores = whole_tiles && ((packs_well && BytesOf(Nest::kResult) < nest_.ElementBytes()) ||
                                    (HasLongChain() && width <= 4 * lanes_));
    return {s};
  }

  Schedule operator()(const WinogradTiles& tiles) const {
    // A wider tile of results would not fit a kernel's stack.
    constexpr int kMostVectors = 4;
    // In issue slots, for each vector of weights that a block reads again.
    constexpr double kRereadCost = 1.5;
    constexpr double kBeyondL2 = 1.15;
    Ensure(packing_.panels, "a Winograd's weights are not constant");
    const int64_t per_row = Typical(CeilDiv(extent(1), tiles.step()));
    const int64_t rows = Typical(CeilDiv(extent(2), tiles.step()));
    const int64_t row_bytes = per_row * Typical(SumLength(tiles)) * BytesOf(tiles.lhs);
    const int64_t weight_bytes =
        Typical(extent(0)) * Typical(SumLength(tiles)) * BytesOf(tiles.rhs);
    WinogradSchedule best;
    double least = std::numeric_limits<double>::infinity();
    for (int block = 1;
         block <= rows && (block == 1 || block * row_bytes <= 2 * target_.core.l2_bytes); ++block) {
      const int64_t whole_blocks = rows / block;
      auto [tile, cost] = BestTile(
          [&](int height) {
            return static_cast<double>(whole_blocks) * Steps(block * per_row, height) +
                   (rows % block == 0 ? 0 : Steps(rows % block * per_row, height));
          },
          kMostRows, kMostVectors);
      cost += kRereadCost * Steps(rows, block) * Steps(extent(0), lanes_);
      // Inputs that outgrow L2 slow it down, unless the weights dwarf them anyway.
      if (2 * block * row_bytes > std::max<int64_t>(target_.core.l2_bytes, weight_bytes)) {
        cost *= kBeyondL2;
      }
      if (cost >= least) continue;
      least = cost;
      best = {tile, block};
    }
    best.tile.prefetch = true;
    return {best};
  }

  Schedule operator()(const Stencil& stencil) const {
    StencilSchedule s;
    // Loads lane by lane take all the time, and LLVM can take minutes over thousands of them.
    const Dim& lane_stride = nest_.axes[0].strides[stencil.input];
    if (extent(0) != 1 && lane_stride != 0 && lane_stride != 1) {
      s.channels = Fit(lanes_ * RegistersPerVector(), 1, extent(0));
      return {s};
    }
    Dim taps = 1;
    for (const Side& side : stencil.sides) taps = taps * side.taps;
    s.unroll_taps = taps.constant() && Typical(taps) <= 25;
    // Neighbouring pixels share weights and, at stride 1, inputs.
    const bool has_room = target_.isa.shared_factor == SharedFactor::kLane &&
                          RegistersPerVector() == 1 && stencil.sides[0].stride == 1;
    const int most = Typical(taps) > 9 ? kSumsInFlight / 2 : has_room ? kMostPixels : kSumsInFlight;
    for (int pixels = 1; pixels <= AtMost(most, extent(1)); ++pixels) {
      if (Steps(extent(1), pixels) * (pixels + 2) <= Steps(extent(1), s.pixels) * (s.pixels + 2)) {
        s.pixels = pixels;
      }
    }
    s.channels = Fit(lanes_ * RegistersPerVector(),
                     extent(0).constant() ? std::max(4 / s.pixels, 1) : 1, extent(0));
    s.unroll_stores = IsEpilogueShort(8);
    // x86 has issue slots to spare for the tests.
    s.split_borders = target_.isa.shared_factor != SharedFactor::kBroadcast && s.unroll_taps &&
                      stencil.sides.size() > 1 &&
                      (stencil.sides[1].pads_before || stencil.sides[1].pads_after) &&
                      Typical(extent(2)) > Typical(stencil.sides[1].taps);
    return {s};
  }

 private:
  const Dim& extent(int axis) const { return nest_.axes[axis].extent; }

  // The axis along which an operand lies in memory, if each lane reads another cache line of it.
  // Going along that first uses up those lines.
  int TransposedAxis() const {
    for (size_t access = Nest::kResult + 1; access < nest_.accesses.size(); ++access) {
      if (std::abs(Typical(nest_.axes[0].strides[access])) < kPerLine) continue;
      for (int axis = 1; axis < std::ssize(nest_.axes); ++axis) {
        if (nest_.axes[axis].strides[access] == 1) return axis;
      }
    }
    return 0;
  }

  // A batch or a sequence is often of one. An image, with a third symbol, is not.
  bool MayHaveFewRows() const {
    std::vector<Dim> symbols;
    CollectSymbols(extent(1), symbols);
    return std::holds_alternative<Contraction>(nest_.family) && packing_.panels &&
           !symbols.empty() && symbols.size() <= 2 && extent(1).range().min <= kFewRows;
  }

  int64_t BytesOf(int access) const {
    const Access& stream = nest_.accesses[access];
    return ByteSize(stream.base != nullptr ? stream.base->dtype() : stream.dtype);
  }

  // x86 looks too little ahead to overlap one such chain with the next. A vector of several
  // registers interleaves them.
  bool HasLongChain() const {
    return target_.isa.shared_factor == SharedFactor::kBroadcast &&
           nest_.computed.size() >= kLongChain;
  }

  int WideLanes() const {
    const int registers =
        extent(0).constant().value_or(0) >= 16 * lanes_ ? target_.isa.vector_registers / 8 : 2;
    const bool pays = HasLongChain() && nest_.tables.empty() && TransposedAxis() == 0 &&
                      Typical(extent(0)) >= 4 * lanes_;
    return pays ? std::min(lanes_ * registers, kMostLanes) : lanes_;
  }

  // Whether to repeat it for each row of a tile. A small core pays more than x86 for a loop.
  bool IsEpilogueShort(size_t most_on_x86) const {
    return nest_.computed.size() <=
           (target_.isa.shared_factor == SharedFactor::kLane ? 16 : most_on_x86);
  }

  // NEON widens the two halves of one register of narrow integers into two registers of sums.
  int RegistersPerVector() const {
    const auto* stencil = std::get_if<Stencil>(&nest_.family);
    const int weights = stencil != nullptr ? stencil->weights : nest_.contraction()->rhs;
    const bool widens = weights >= 0 && packing_.terms_per_lane == 1 &&
                        nest_.accesses[weights].dtype == DType::kI32 && BytesOf(weights) <= 2;
    return widens && target_.isa.shared_factor == SharedFactor::kLane ? 2 : 1;
  }

  // How many trips of the sum share their loads of the left operand.
  int TripsTogether() const {
    constexpr int kLanes = 4;
    constexpr int kShortSum = 24;
    const Contraction& contraction = *nest_.contraction();
    const bool in_line = contraction.sums[0].strides[contraction.lhs] == 1 ||
                         std::holds_alternative<WinogradTiles>(nest_.family);
    if (target_.isa.shared_factor != SharedFactor::kLane || !in_line) return 1;
    // A loop of at least two trips keeps LLVM from lifting every load out of the loop around it.
    const bool whole = Trips() > 0 && Trips() <= kShortSum && Trips() % kLanes != 0;
    // With more, LLVM would load so far ahead that it spills.
    const int most = !extent(1).constant() ? kLanes : RegistersPerVector() > 1 ? 8 : 16;
    const int wanted = std::min(most, Trips() > 32 ? 16 : Trips() > 8 ? 8 : kLanes);
    return static_cast<int>(whole ? Trips() : std::gcd<int64_t>(Trips(), wanted));
  }

  // Of the innermost loop of a sum, or 1 if they are not static.
  int64_t Trips() const {
    return nest_.contraction()->sums[0].extent.constant().value_or(1) / packing_.terms_per_lane;
  }

  // Those that a tile needs beside its sums.
  int OperandRegisters(int rows, int vectors) const {
    const int right = rows == 1 ? 1 : vectors;
    if (target_.isa.vector_bytes == 0) return right + 3;  // Scalar code loads several rows at once.
    if (target_.isa.shared_factor == SharedFactor::kScalar) return right;
    if (TripsTogether() > 1) return right + rows + 2;  // The next pair is loaded early.
    if (target_.isa.shared_factor == SharedFactor::kLane) return right + 3;  // Likewise.
    // On x86 a product may need a register of its own, and two steps of it a constant too.
    const bool one_step = packing_.terms_per_lane == 1
                              ? target_.isa.has_fma
                              : target_.isa.integers.quad_weight_limit > INT8_MAX;
    return right + 1 + (one_step ? 0 : packing_.terms_per_lane == 4 ? 2 : 1);
  }

  // What a trip of the sum costs beside its multiply-adds, of which each costs 1.
  double Overhead(int rows, int vectors) const {
    switch (target_.isa.shared_factor) {
      case SharedFactor::kBroadcast:  // The left operand is in L1 more often than the panel is.
        return 0.3 * rows + 0.6 * vectors + 0.5;
      case SharedFactor::kLane:  // One load fills two registers.
        return (rows + 3.0) / std::min(TripsTogether(), 4) + 0.5 * vectors;
      case SharedFactor::kScalar:  // A multiply-add on a pair of registers takes twice as long.
        return target_.isa.vector_bytes == 0 ? rows + vectors + 2 : 0.5 * rows + 1.5 * vectors + 1;
    }
    throw InternalError("unknown kind of shared factor");
  }

  // The tile that fits the registers and covers the result in the fewest issue slots, and those for
  // each term. `steps` says how many tiles of a height cover the rows.
  std::pair<RegisterTile, double> BestTile(const std::function<double(int)>& steps, int most_rows,
                                           int most_vectors) const {
    // A transposed operand is copied to its panel one element at a time.
    const bool gathers = !packing_.panels && nest_.axes[0].strides[nest_.contraction()->rhs] != 1;
    const int group = RegistersPerVector();
    RegisterTile best;
    double least = std::numeric_limits<double>::infinity();
    for (int rows = 1; rows <= most_rows; ++rows) {
      for (int vectors = group; vectors <= most_vectors; vectors += group) {
        if (rows * vectors + OperandRegisters(rows, vectors) > target_.isa.vector_registers) break;
        const double step = std::max(rows * vectors, kSumsInFlight) + Overhead(rows, vectors);
        const double copy = gathers ? 4.0 * vectors * lanes_ : 0;
        // With few rows, only a wide tile has enough sums in flight.
        const double wait =
            MayHaveFewRows() ? 1 + 0.3 / std::min(vectors, kSumsInFlight / kFewRows) : 1;
        const double cost = wait * (step * steps(rows) + copy) * Steps(extent(0), vectors * lanes_);
        if (cost < least) {
          least = cost;
          best = {.columns = {lanes_ * group, vectors / group}, .rows = rows};
        }
      }
    }
    best.sum_unroll = TripsTogether();
    // A larger tile hides the loop's overhead anyway, and unrolled it spills, except with x86's
    // FMA.
    if (best.sum_unroll == 1 && target_.isa.has_fma &&
        (best.rows * best.columns.count <= 2 * kSumsInFlight ||
         target_.isa.shared_factor == SharedFactor::kBroadcast) &&
        packing_.terms_per_lane == 1) {
      const bool has_room =
          best.rows * best.columns.count + 2 * best.columns.count <= target_.isa.vector_registers ||
          target_.isa.shared_factor != SharedFactor::kScalar;
      best.sum_unroll = Trips() % 2 == 0 ? 2 : Trips() % 3 == 0 && has_room ? 3 : 1;
    }
    return {best, least};
  }

  const Nest& nest_;
  const Target& target_;
  Packing packing_;
  int lanes_;
};

// The outermost loop that divides evenly enough, or else the longest. An outer extent known only
// at run time is most often a batch of 1, so it comes last.
int ChooseTaskLoop(const std::vector<Dim>& loops) {
  auto merit = [](const Dim& trips) -> int64_t {
    const auto known = trips.constant();
    return !known ? 3 : *known % 4 == 0 ? 16 : std::min<int64_t>(*known, 16);
  };
  int best = 0;
  for (int i = 1; i < std::ssize(loops); ++i) {
    const bool wins_ties = loops[i].constant().has_value();
    if (merit(loops[i]) + (wins_ties ? 1 : 0) > merit(loops[best])) best = i;
  }
  return best;
}

}  // namespace

Schedule DefaultSchedule(const Nest& nest, const Target& target, Packing packing) {
  Schedule schedule = std::visit(Chooser(nest, target, packing), nest.family);
  const std::vector<Dim> loops = OuterLoops(nest, schedule);
  schedule.task_loop = ChooseTaskLoop(loops);
  // Tasks that share a block of Winograd's would each transform its inputs.
  if (std::holds_alternative<WinogradTiles>(nest.family) && Typical(loops[1]) >= 4) {
    schedule.task_loop = 1;
  }
  return schedule;
}

Dim UsefulTasks(const Nest& nest, const Schedule& schedule) {
  const Dim results = Product(nest.StoredExtents());
  Dim work = kWorkPerElement + 2 * std::ssize(nest.computed);
  if (const auto* tiles = std::get_if<WinogradTiles>(&nest.family)) {
    work = work + FloorDiv(SumLength(*tiles), tiles->step() * tiles->step());
  } else if (const auto* contraction = std::get_if<Contraction>(&nest.family)) {
    // With few rows, the time goes into reading the right operand.
    work = work + SumLength(*contraction) * (ProvablyAtMost(nest.axes[1].extent, 2) ? 4 : 1);
  } else if (const auto* rows = std::get_if<Rows>(&nest.family)) {
    if (!rows->stores_whole_rows) work = work * nest.axes[rows->axis()].extent;
  } else if (const auto* stencil = std::get_if<Stencil>(&nest.family)) {
    Dim taps = 2;
    for (const Side& side : stencil->sides) taps = taps * side.taps;
    work = work + taps;
  }
  const Dim worthwhile =
      Min(FloorDiv(results * work, kWorkPerTask), OuterLoops(nest, schedule)[schedule.task_loop]);
  return Min(results, Max(worthwhile, 1));
}

}  // namespace sylvite
