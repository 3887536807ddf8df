#include <string>
#include <vector>

#include "schedule/families/blockwise/algorithm.h"
#include "schedule/families/blockwise/family.h"
#include "schedule/families/registers.h"
#include "schedule/guard.h"
#include "schedule/halide/calling_convention.h"
#include "schedule/halide/scheduled.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;

// With more in one block, unrolling its words would only make the code long.
constexpr int kMostUnrolledSteps = 8;

void SumTileInRegisters(const Blockwise& family, const Blockwise::Tile& tile,
                        BlockwiseAlgorithm& algorithm) {
  const int width = tile.columns.width();
  const auto hold = [&](Func& sum, const Halide::RDom& terms) {
    sum.bound(sum.args()[0], 0, width).bound_extent(algorithm.position, 1);
    StartInRegisters(sum, width, tile.columns, tile.rows);
    UpdateInRegisters(sum, 0, width, tile.columns, LoopsOf(terms));
  };
  hold(algorithm.total, algorithm.terms);
  if (!family.is_exact()) {
    algorithm.total.update().unroll(algorithm.terms.x);
    return;
  }
  Func& run = algorithm.run;
  run.compute_at(algorithm.total, algorithm.terms.x).bound(run.args()[2], 0, algorithm.runs);
  hold(run, algorithm.run_terms);
  run.update().unroll(algorithm.run_terms.x);
  // LLVM would regroup a long run of plain additions, and then spill.
  if (family.takes_words() && !family.dot->weight_limit &&
      family.op.block / 4 <= kMostUnrolledSteps)
    run.update().unroll(algorithm.run_terms.y);
}

Scheduled Apply(const Blockwise& family, const Operands& operands, bool has_few_rows) {
  const Blockwise::Tile& tile = has_few_rows ? family.few : family.many;
  BlockwiseAlgorithm algorithm = DefineBlockwise(operands, family, tile);
  const Nest& nest = operands.nest();
  const Var& column = operands.vars()[0];
  const int width = tile.columns.width();
  const Var row("row"), tiles("tile");
  Func& result = algorithm.result;
  const VectorLoops loops =
      Vectorize(result, column, nest.extent(0), tile.columns, Overlap::kForbidden);
  result.split(operands.vars()[1], tiles, row, tile.rows,
               TailFor(nest.extent(1), tile.rows, Overlap::kAllowed));
  result.reorder(loops.lane, loops.vector, row, tiles, loops.step).never_partition_all();
  algorithm.total.compute_at(result, tiles);
  SumTileInRegisters(family, tile, algorithm);

  Scheduled scheduled = {result, operands.ThenAxes({tiles, loops.step}, 2)};
  const std::string words = operands.buffers()[family.parts[BlockMatMul::kWords].access].name();
  const auto words_per_block = static_cast<int>(family.op.block / family.op.terms_per_word());
  const int whole_panels = RoundUp(width, BlockMatMul::kPanel).offset();
  const int step_words = whole_panels * words_per_block * static_cast<int>(family.blocks);
  if (has_few_rows) {
    if (family.prefetch) scheduled.read_ahead = ReadAhead{words, step_words};
    if (family.MayHaveManyRows(nest)) scheduled.task_loop = loops.step;
    return scheduled;
  }
  Func& weights = scheduled.scratch.emplace_back(algorithm.weights);
  weights.compute_at(result, loops.step).bound(column, 0, width);
  weights.bound_extent(algorithm.position, 1).unroll(algorithm.within_word);
  Vectorize(weights, column, width, tile.columns, Overlap::kForbidden);
  if (family.prefetch) {
    const int trip_words = whole_panels * (family.is_exact() ? words_per_block : 1);
    scheduled.panels = {words, loops.step.name(), tiles.name(), 4 * step_words, 4 * trip_words};
  }
  return scheduled;
}

}  // namespace

Pipelines Blockwise::Lower(const Operands& operands) const {
  Pipelines pipelines;
  if (MayHaveManyRows(operands.nest())) {
    pipelines.push_back(Apply(*this, operands, /*has_few_rows=*/false));
    if (!MayHaveFewRows(operands.nest())) return pipelines;
    pipelines.back().condition = WideValue(operands.plan(), operands.nest().extent(1)) > few_rows;
  }
  pipelines.push_back(Apply(*this, operands, /*has_few_rows=*/true));
  return pipelines;
}

}  // namespace sylvite
