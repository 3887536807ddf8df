#include <algorithm>

#include "schedule/families/contraction/algorithm.h"
#include "schedule/families/registers.h"
#include "schedule/families/transpose.h"
#include "schedule/guard.h"
#include "schedule/halide/calling_convention.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;

// Enough to cover the wait for main memory.
constexpr int kBytesAhead = 2048;
// Memory is faster for several streams than for one.
constexpr int kMostStreams = 4;

// Each square is one register. At the end they are sorted into the rows of the tile.
void SumInSquares(const Contraction& schedule, ContractionAlgorithm& algorithm,
                  const Halide::LoopLevel& level) {
  const RegisterTile& tile = schedule.tile;
  const int width = tile.columns.width();
  algorithm.sum.bound(algorithm.sum.args()[0], 0, width);
  StartInRegisters(algorithm.sum, width, {2, width / 2}, tile.rows);

  Func& squares = algorithm.squares.compute_at(level);
  const std::vector<Var> axes = squares.args();
  squares.bound(axes[0], 0, 2).bound(axes[1], 0, 2).bound(axes[2], 0, width / 2);
  squares.bound_extent(axes[3], tile.rows / 2).bound_extent(algorithm.panel_index, 1);
  Loops order = LoopsOf(algorithm.terms);
  const Halide::RVar unrolled("unrolled");
  squares.update().split(order[1], order[1], unrolled, tile.sum_unroll).unroll(unrolled);
  order.insert(order.begin() + 1, {axes[0], axes[1], axes[3], axes[2], unrolled});
  squares.update().reorder(order);
  VectorizeTerms(squares.update(), algorithm.terms.x);
  for (Halide::Stage stage : {Halide::Stage(squares), squares.update()})
    VectorizeSquare(stage.unroll(axes[2]).unroll(axes[3]), axes[0], axes[1]);
}

Scheduled Apply(const Contraction& schedule, ContractionAlgorithm algorithm,
                const Operands& operands) {
  const Nest& nest = operands.nest();
  const Var& column = operands.vars()[0];
  const int width = schedule.tile.columns.width();
  const Var row("row");
  const Var tile("tile");
  const Var block("block");

  Func& result = algorithm.result;
  const VectorLoops loops = Vectorize(
      result, column, nest.axes[0].extent,
      schedule.wide_stores ? Vectors{width, 1} : schedule.tile.columns, Overlap::kForbidden);
  result.split(operands.vars()[1], tile, row, schedule.tile.rows,
               TailFor(nest.axes[1].extent, schedule.tile.rows,
                       schedule.dot->rows == 1 ? Overlap::kAllowed : Overlap::kForbidden));
  result.reorder(loops.lane, loops.vector, row, tile, loops.step);
  std::vector<Var> outer_loops = {tile, loops.step};
  if (schedule.tiles_per_block > 0) {
    result.split(tile, block, tile, schedule.tiles_per_block, Halide::TailStrategy::GuardWithIf)
        .reorder(loops.step, block);
    outer_loops.push_back(block);
  }
  result.never_partition_all();
  if (schedule.unroll_stores) result.unroll(row);

  Func& sum = algorithm.sum;
  algorithm.stretches.ComputeAt(Halide::LoopLevel(result, tile), sum, schedule.tile);
  sum.bound_extent(algorithm.panel_index, 1);
  if (algorithm.squares.defined()) {
    SumInSquares(schedule, algorithm, Halide::LoopLevel(result, tile));
  } else {
    SumInRegisters(sum, algorithm.terms, schedule);
  }

  Scheduled scheduled{result,
                      operands.ThenAxes(outer_loops, 2),
                      {},
                      StreamOf(operands, schedule, loops.step, tile, schedule.SumLength())};
  if (schedule.copy_panel) {
    Func& panel = scheduled.scratch.emplace_back(schedule.transposes_panel ? algorithm.panel.in()
                                                                           : algorithm.panel);
    panel.compute_at(result, loops.step).bound(column, 0, width);
    panel.bound_extent(algorithm.panel_index, 1);
    if (schedule.transposes_panel) {
      TransposeInBlocks(panel, algorithm.panel, {column, width},
                        {panel.args()[1], schedule.sums[0].extent.offset()}, schedule.lanes);
    } else if (schedule.panel.is_packed || nest.axes[0].strides[schedule.rhs] == 1) {
      Vectorize(panel, column, width, schedule.tile.columns, Overlap::kForbidden);
    }
  }
  // With one tile there is no later one to fetch the next panel, so it fetches ahead of itself.
  if (schedule.tile.prefetch && ProvablyAtMost(nest.extent(1), schedule.tile.rows)) {
    scheduled.panels.reset();
    scheduled.read_ahead = ReadAhead{operands.buffers()[schedule.rhs].name(),
                                     kBytesAhead / nest.StoredBytes(schedule.rhs)};
  }
  return scheduled;
}

// For a call with few rows, whose time goes into reading the right operand.
Scheduled ApplyToFewRows(Contraction low, const Operands& operands) {
  const Nest& nest = operands.nest();
  const bool streams = low.tile.prefetch || !low.panel.is_packed;
  const int width = low.tile.columns.width();
  // It spans as many panels as divide their count, so that it stays within them.
  int panels = low.panel.width == width
                   ? std::max(low.most_low_vectors / low.tile.columns.count / low.dot->rows, 1)
                   : 1;
  panels = std::min(panels, kMostStreams);
  while (low.panel.count % panels != 0) --panels;
  low.tile.rows = RoundUp(panels > 1 ? 1 : low.few_rows, low.dot->rows).offset();
  low.tile.columns.count *= panels;
  low.tile.prefetch = false;
  low.wide_stores &= panels == 1;
  low.copy_panel &= !low.panel.is_packed &&
                    !(low.HasPlainRows(nest) && nest.extent(0) == RoundUp(nest.extent(0), width));
  Scheduled scheduled = Apply(low, DefineContraction(operands, low), operands);
  if (streams) {
    scheduled.read_ahead =
        ReadAhead{operands.buffers()[low.rhs].name(), kBytesAhead / nest.StoredBytes(low.rhs)};
  }
  // Each thread takes panels of weights, or else whole heads.
  const bool has_heads = !low.panel.is_packed && nest.axes.size() > 2;
  scheduled.task_loop = has_heads ? operands.vars()[2] : scheduled.outer_loops[1];
  return scheduled;
}

Scheduled ApplyInLanes(const Contraction& schedule, const Operands& operands) {
  constexpr int kSumsInFlight = 8;
  LanesAlgorithm algorithm = DefineSumInLanes(operands, schedule);
  const Nest& nest = operands.nest();
  const Var &index = operands.vars()[0], &row = operands.vars()[1];
  const int lanes = schedule.lanes;
  const VectorLoops loops =
      Vectorize(algorithm.result, index, nest.extent(0), {lanes, 1}, Overlap::kForbidden);
  // All rows meet a step's columns while those are in L1.
  algorithm.result.reorder(loops.lane, loops.vector, row, loops.step).never_partition_all();
  int vectors = kReduceLanes;
  for (Func& level : algorithm.levels) {
    level.compute_at(algorithm.result, row).bound(index, 0, vectors * lanes);
    level.bound_extent(algorithm.step, 1);
    Vectorize(level, index, vectors * lanes, {lanes, vectors}, Overlap::kForbidden);
    vectors /= 2;
  }
  const auto update = [&](Func& level, int count, const Halide::RDom& terms) {
    const VectorLoops within =
        Vectorize(level.update(), index, count * lanes, {lanes, std::min(count, kSumsInFlight)},
                  Overlap::kForbidden);
    level.update().reorder(within.lane, within.vector, terms.x, within.step).unroll(within.step);
  };
  update(algorithm.levels.front(), kReduceLanes, algorithm.blocks);
  if (algorithm.rest.defined()) update(algorithm.levels.back(), 1, algorithm.rest);
  const Halide::Expr next_step =
      Halide::cast<int64_t>(operands.DistanceOf(nest.axes[0].strides[schedule.rhs])) * kReduceLanes;
  return {.result = algorithm.result,
          .read_ahead = ReadAhead{operands.buffers()[schedule.rhs].name(), next_step},
          .task_loop = loops.step};
}

}  // namespace

Pipelines Contraction::Lower(const Operands& operands) const {
  Pipelines pipelines;
  if (in_lanes != 0) {
    pipelines.push_back(ApplyInLanes(*this, operands));
    if (in_lanes.constant()) return pipelines;
    pipelines.back().condition = WideValue(operands.plan(), in_lanes) != 0;
  }
  pipelines.push_back(Apply(*this, DefineContraction(operands, *this), operands));
  if (few_rows == 0 || few_rows >= tile.rows) return pipelines;
  pipelines.back().condition = WideValue(operands.plan(), operands.nest().extent(1)) > few_rows;
  pipelines.push_back(ApplyToFewRows(*this, operands));
  return pipelines;
}

}  // namespace sylvite
