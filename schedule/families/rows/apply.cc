#include <algorithm>
#include <bit>

#include "schedule/families/rows/algorithm.h"
#include "schedule/guard.h"
#include "schedule/halide/scheduled.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;

Scheduled ApplyAlongRows(const Rows& schedule, RowsAlgorithm& algorithm, const Operands& operands) {
  const Var &position = operands.vars()[0], &row = operands.vars()[1];
  const Vectors vectors = schedule.vectors;
  const Dim& length = operands.nest().axes[0].extent;
  const Var block("block");
  algorithm.result.split(
      row, block, row, schedule.rows_together,
      TailFor(operands.nest().extent(1), schedule.rows_together, Overlap::kForbidden));
  const auto per_block = [&](Func& func) -> Func& {
    func.compute_at(algorithm.result, block).bound_storage(row, schedule.rows_together);
    return func.never_partition_all();
  };
  algorithm.result.never_partition_all();  // As Vectorize does, for the tails within a row.
  if (!operands.nest().folded_axis) {
    Vectorize(algorithm.result, position, length, vectors, Overlap::kAllowed);
  }
  for (Func& kept : algorithm.kept) {
    per_block(kept).bound(position, 0, operands.ExprOf(length));
    Vectorize(kept, position, length, vectors, Overlap::kAllowed);
  }
  std::ranges::for_each(algorithm.per_row, per_block);
  auto covering = [&](int width) {
    const int lanes = std::min(static_cast<int>(std::bit_floor<unsigned>(vectors.lanes)), width);
    return Vectors{lanes, width / lanes};
  };
  for (RowsAlgorithm::Fold& fold : algorithm.folds) {
    per_block(fold.total);
    if (fold.rest.defined()) fold.total.update().never_partition_all();
    if (fold.blocks.empty()) continue;
    constexpr int kQuarter = kReduceLanes / 4;
    Vectorize(fold.quarters.compute_at(fold.total, row), position, kQuarter, covering(kQuarter),
              Overlap::kForbidden);
    Vectorize(fold.partials.compute_at(fold.total, row), position, kReduceLanes,
              covering(kReduceLanes), Overlap::kForbidden);
    for (int i = 0; i < std::ssize(fold.blocks); ++i) {
      const VectorLoops loops = Vectorize(fold.partials.update(i), position, kReduceLanes,
                                          covering(kReduceLanes), Overlap::kForbidden);
      fold.partials.update(i).reorder(loops.lane, loops.vector, fold.blocks[i].x, loops.step);
    }
  }
  return {algorithm.result, operands.ThenAxes({block}, 2), algorithm.kept};
}

Scheduled ApplyAcrossRows(const Rows& schedule, RowsAlgorithm& algorithm,
                          const Operands& operands) {
  const Vectors vectors = schedule.vectors;
  const Var& across = operands.vars()[0];
  const Var& position = operands.vars()[1];
  const std::vector<Axis>& axes = operands.nest().axes;
  const VectorLoops loops =
      Vectorize(algorithm.result, across, axes[0].extent, vectors, Overlap::kAllowed);
  algorithm.result.reorder(loops.lane, loops.vector, position, loops.step);
  const Dim width = StepWidth(axes[0].extent, vectors.width());
  auto per_step = [&](Func& func) {
    func.compute_at(algorithm.result, loops.step).bound_storage(across, vectors.width());
    Vectorize(func, across, width, vectors, Overlap::kForbidden);
  };
  for (Func& kept : algorithm.kept) {
    per_step(kept.bound(position, 0, operands.ExprOf(axes[1].extent)));
  }
  std::ranges::for_each(algorithm.per_row, per_step);
  for (RowsAlgorithm::Fold& fold : algorithm.folds) {
    per_step(fold.total);
    Vectorize(fold.total.update(), across, width, vectors, Overlap::kForbidden);
    fold.total.update().reorder(loops.lane, loops.vector, fold.rest.x, loops.step);
  }
  return {algorithm.result, operands.ThenAxes({loops.step}, 2), algorithm.kept};
}

}  // namespace

Pipelines Rows::Lower(const Operands& operands) const {
  RowsAlgorithm algorithm = DefineRows(operands, *this);
  return {(along_last ? ApplyAlongRows : ApplyAcrossRows)(*this, algorithm, operands)};
}

}  // namespace sylvite
