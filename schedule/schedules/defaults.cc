#include "schedule/schedules/defaults.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sylvite {
namespace {

// Two multiply-add pipes, each four cycles deep, are kept busy by this many independent sums.
constexpr int kSumsInFlight = 8;
// What to plan for where an extent is known only at run time.
constexpr int64_t kTypicalExtent = 96;
// Some ten microseconds of work, in multiply-adds: below that, waking a thread costs more.
constexpr int64_t kWorkPerTask = 1 << 18;
// Moving an element through memory costs about as much as this many multiply-adds.
constexpr int64_t kWorkPerElement = 12;

int64_t Typical(const Dim& extent) {
  if (const auto known = extent.constant()) return *known;
  return std::max<int64_t>(std::min(extent.range().max, kTypicalExtent), 1);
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
  Chooser(const Nest& nest, const Target& target, bool will_pack)
      : nest_(nest),
        target_(target),
        will_pack_(will_pack),
        lanes_(std::max(target.vector_bytes / nest.ElementBytes(), 1)) {}

  Schedule operator()(const Pointwise&) const {
    return {PointwiseSchedule{Fit(lanes_, 1, extent(0))}};
  }

  Schedule operator()(const Rows& rows) const {
    // Down a column each sum waits for the one before, so several vectors go together.
    const bool sums_only = !rows.along_last && nest_.computed.size() <= 4 && extent(0).constant();
    return {RowsSchedule{Fit(lanes_, sums_only ? 4 : 1, extent(0))}};
  }

  Schedule operator()(const Contraction& contraction) const {
    ContractionSchedule s = RegisterTile();
    const int64_t bytes = nest_.ElementBytes();
    const int64_t row_bytes = Typical(SumLength(contraction)) * bytes;
    const bool whole_tiles = extent(0).constant() && Typical(extent(0)) % s.columns.width() == 0;
    const bool one_tile = extent(1).constant() && Typical(extent(1)) <= s.rows;
    const bool contiguous = whole_tiles && nest_.axes[0].strides[contraction.rhs] == 1;
    s.copy_panel = !will_pack_ && !(contiguous && one_tile);

    if (will_pack_ && row_bytes * Typical(extent(0)) <= target_.l1_bytes * 3 / 4) {
      s.tiles_per_block = 1;  // All panels stay in L1, so write each row in one go.
    } else {
      // A block of rows stays in L2 while the panels stream past it.
      // A convolution's rows overlap, and so take less room than their length.
      const Dim step = contraction.digits.empty() ? 0 : contraction.digits[0].stride;
      const int64_t new_bytes = std::min(row_bytes, 2 * std::abs(Typical(step)) * bytes);
      const int64_t tile_bytes = (new_bytes + s.columns.width() * bytes) * s.rows;
      const int64_t fit = std::max<int64_t>(target_.l2_bytes / 2 / tile_bytes, 1);
      const auto tiles = static_cast<int64_t>(Steps(extent(1), s.rows));
      const int64_t blocks = (tiles + fit - 1) / fit;
      s.tiles_per_block = static_cast<int>(!extent(1).constant() ? fit
                                           : blocks <= 1         ? 0
                                                                 : (tiles + blocks - 1) / blocks);
    }

    const int64_t innermost = contraction.sums[0].extent.constant().value_or(1);
    // A larger tile hides the loop's overhead anyway, and unrolled it would spill.
    if (s.rows * s.columns.count <= 2 * kSumsInFlight) {
      s.sum_unroll = innermost % 2 == 0 ? 2 : innermost % 3 == 0 ? 3 : 1;
    }
    // After a long sum, a round trip through the stack is lost in the noise, and saves code.
    s.unroll_stores = whole_tiles && extent(1).constant() && nest_.computed.size() <= 6 &&
                      Typical(SumLength(contraction)) <= 256;
    return {s};
  }

  Schedule operator()(const Stencil& stencil) const {
    StencilSchedule s;
    Dim taps = 1;
    for (const Stencil::Side& side : stencil.sides) taps = taps * side.taps;
    s.unroll_taps = taps.constant() && Typical(taps) <= 25;
    // Neighbouring pixels share weights and, at stride 1, inputs.
    const int most = Typical(taps) <= 9 ? kSumsInFlight : kSumsInFlight / 2;
    for (int pixels = 1; pixels <= AtMost(most, extent(1)); ++pixels) {
      if (Steps(extent(1), pixels) * (pixels + 2) <= Steps(extent(1), s.pixels) * (s.pixels + 2)) {
        s.pixels = pixels;
      }
    }
    s.channels = Fit(lanes_, extent(0).constant() ? std::max(4 / s.pixels, 1) : 1, extent(0));
    return {s};
  }

 private:
  const Dim& extent(int axis) const { return nest_.axes[axis].extent; }

  // The tile that fits the registers and covers the result in the fewest issue slots.
  ContractionSchedule RegisterTile() const {
    constexpr int kMostRows = 8;  // Each may need an address register.
    constexpr double kLoadCost = 0.4;
    constexpr double kLoopCost = 0.5;
    ContractionSchedule best;
    double least = std::numeric_limits<double>::infinity();
    for (int rows = 1; rows <= AtMost(kMostRows, extent(1)); ++rows) {
      for (int vectors = 1; vectors <= kSumsInFlight; ++vectors) {
        const int operands = (rows == 1 ? 1 : vectors) + (target_.scalar_operands ? 0 : 1);
        if (rows * vectors + operands > target_.vector_registers) break;
        const double step =
            std::max(rows * vectors, kSumsInFlight) + kLoadCost * (rows + vectors) + kLoopCost;
        const double cost = step * Steps(extent(1), rows) * Steps(extent(0), vectors * lanes_);
        if (cost < least) {
          least = cost;
          best = {.columns = {lanes_, vectors}, .rows = rows};
        }
      }
    }
    return best;
  }

  const Nest& nest_;
  const Target& target_;
  bool will_pack_;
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

Schedule DefaultSchedule(const Nest& nest, const Target& target, bool will_pack) {
  Schedule schedule = std::visit(Chooser(nest, target, will_pack), nest.family);
  schedule.task_loop = ChooseTaskLoop(OuterLoops(nest, schedule));
  return schedule;
}

Dim UsefulTasks(const Nest& nest, const Schedule& schedule) {
  const Dim results = Product(nest.StoredExtents());
  Dim work = kWorkPerElement + 2 * std::ssize(nest.computed);
  if (const auto* contraction = std::get_if<Contraction>(&nest.family)) {
    work = work + SumLength(*contraction);
  } else if (const auto* rows = std::get_if<Rows>(&nest.family)) {
    if (!rows->stores_whole_rows) work = work * nest.axes[rows->axis()].extent;
  } else if (const auto* stencil = std::get_if<Stencil>(&nest.family)) {
    Dim taps = 2;
    for (const Stencil::Side& side : stencil->sides) taps = taps * side.taps;
    work = work + taps;
  }
  const Dim worthwhile =
      Min(FloorDiv(results * work, kWorkPerTask), OuterLoops(nest, schedule)[schedule.task_loop]);
  return Min(results, Max(worthwhile, 1));
}

}  // namespace sylvite
