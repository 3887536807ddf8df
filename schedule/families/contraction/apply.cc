#include "schedule/families/contraction/algorithm.h"
#include "schedule/families/registers.h"
#include "schedule/guard.h"
#include "schedule/halide/calling_convention.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;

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
               TailFor(nest.axes[1].extent, schedule.tile.rows, Overlap::kAllowed));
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
  sum.compute_at(result, tile).bound_extent(algorithm.panel_index, 1);
  SumInRegisters(sum, algorithm.terms, schedule);

  Scheduled scheduled{result,
                      operands.ThenAxes(outer_loops, 2),
                      {},
                      StreamOf(operands, schedule, loops.step, tile, schedule.SumLength())};
  if (schedule.copy_panel) {
    Func& panel = scheduled.scratch.emplace_back(algorithm.panel);
    panel.compute_at(result, loops.step).bound(column, 0, width);
    panel.bound_extent(algorithm.panel_index, 1);
    if (nest.axes[0].strides[schedule.rhs] == 1) {
      Vectorize(panel, column, width, schedule.tile.columns, Overlap::kForbidden);
    }
  }
  return scheduled;
}

}  // namespace

Pipelines Contraction::Lower(const Operands& operands) const {
  Scheduled usual = Apply(*this, DefineContraction(operands, *this), operands);
  if (few_rows == 0 || few_rows >= tile.rows) return {usual};
  usual.condition = WideValue(operands.plan(), operands.nest().extent(1)) > few_rows;
  Contraction low = *this;
  low.tile.rows = few_rows;
  low.tile.prefetch = false;
  return {usual, Apply(low, DefineContraction(operands, low), operands)};
}

}  // namespace sylvite
