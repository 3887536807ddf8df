#include <algorithm>
#include <bit>

#include "schedule/families/registers.h"
#include "schedule/families/winograd/algorithm.h"
#include "schedule/guard.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;

// Computes `half` and then `whole`, the two passes of a transform, for one vector of one tile.
void TransformInRegisters(Func half, Func whole, const WinogradAlgorithm& algorithm,
                          const Dim& channels, int lanes) {
  const Var channel = whole.args()[0];
  const VectorLoops loops = Vectorize(whole, channel, channels, {lanes, 1}, Overlap::kAllowed);
  whole.reorder(loops.lane, loops.vector, algorithm.across, algorithm.down, loops.step,
                algorithm.tile);
  Vectorize(half.compute_at(whole, loops.step), channel, StepWidth(channels, lanes), {lanes, 1},
            Overlap::kForbidden);
  half.bound_storage(channel, lanes);
  for (Func pass : {half, whole}) pass.unroll(algorithm.across).unroll(algorithm.down);
}

// Tests the tiles of a block, each time that `block` starts.
void TestTiles(WinogradAlgorithm& algorithm, const Halide::LoopLevel& block, int lanes,
               const Operands& operands, const WinogradTiles::Storage& storage) {
  const Var &lane = operands.vars()[0], &x = operands.vars()[1], &y = operands.vars()[2];
  algorithm.is_level.compute_at(block).never_partition_all().bound_storage(
      algorithm.tile, operands.ExprOf(storage.tiles));
  algorithm.peaks.compute_at(block).never_partition_all();
  algorithm.peaks.bound_storage(x, operands.ExprOf(storage.padded_width))
      .bound_storage(y, storage.padded_rows);
  algorithm.peaks.update().never_partition_all();
  if (lanes > 1) VectorizeTerms(algorithm.peaks.update(), algorithm.lanes.x);

  lanes = std::min(static_cast<int>(std::bit_floor<unsigned>(lanes)), kPeakLanes);
  const Vectors vectors = {lanes, kPeakLanes / lanes};
  Func& partial = algorithm.lane_peaks.compute_at(algorithm.peaks, x);
  Vectorize(partial, lane, kPeakLanes, vectors, Overlap::kForbidden);
  const VectorLoops loops =
      Vectorize(partial.update(), lane, kPeakLanes, vectors, Overlap::kForbidden);
  partial.update()
      .reorder(loops.lane, loops.vector, algorithm.channel_blocks.x, loops.step)
      .never_partition_all();
}

Scheduled Apply(const WinogradTiles& tiles, WinogradAlgorithm algorithm, const Operands& operands) {
  const Nest& nest = operands.nest();
  const Var& channel = operands.vars()[0];
  const Vectors columns = tiles.tile.columns;
  const Var x("x"), y("y"), tile_x("tile_x"), tile_y("tile_y"), block("block"), group("group"),
      row("row");

  Func& result = algorithm.result;
  const VectorLoops loops =
      Vectorize(result, channel, nest.axes[0].extent, columns, Overlap::kForbidden);
  result
      .split(operands.vars()[1], tile_x, x, tiles.step(),
             TailFor(nest.axes[1].extent, tiles.step(), Overlap::kForbidden))
      .split(operands.vars()[2], tile_y, y, tiles.step(),
             TailFor(nest.axes[2].extent, tiles.step(), Overlap::kForbidden))
      .split(tile_y, block, tile_y, tiles.rows_per_block, Halide::TailStrategy::GuardWithIf)
      .reorder(loops.lane, loops.vector, x, y, tile_x, tile_y, loops.step, block)
      .never_partition_all();

  const WinogradTiles::Storage storage = tiles.StorageFor(nest);
  const Dim depth = tiles.Channels();
  Func& inputs = algorithm.inputs;
  inputs.compute_at(result, block).never_partition_all();
  inputs.bound_storage(channel, static_cast<int>(storage.channels))
      .bound_storage(algorithm.tile, operands.ExprOf(storage.tiles));
  TransformInRegisters(algorithm.half_inputs, inputs, algorithm, depth, columns.lanes);

  Func& sums = algorithm.sums;
  sums.compute_at(result, loops.step)
      .bound(channel, 0, columns.width())
      .bound_extent(algorithm.panel, 1);
  sums.bound_storage(algorithm.tile, operands.ExprOf(storage.tiles));
  Vectorize(sums, channel, columns.width(), columns, Overlap::kForbidden);
  sums.split(algorithm.tile, group, row, tiles.tile.rows, Halide::TailStrategy::RoundUp)
      .unroll(row);
  algorithm.stretches.value().ComputeAt(Halide::LoopLevel(sums, group), algorithm.sum, tiles.tile);
  SumInRegisters(algorithm.sum, algorithm.terms, tiles);

  Func& outputs = algorithm.outputs;
  outputs.compute_at(result, tile_x).bound(channel, 0, columns.width());
  outputs.bound(algorithm.across, 0, tiles.step()).bound(algorithm.down, 0, tiles.step());
  outputs.bound_extent(algorithm.tile, 1).bound_extent(algorithm.panel, 1);
  TransformInRegisters(algorithm.half_outputs, outputs, algorithm, columns.width(), columns.lanes);

  Scheduled scheduled = {result,
                         operands.ThenAxes({loops.step, block}, 3),
                         {inputs, sums},
                         StreamOf(operands, tiles, algorithm.across, group, depth)};
  if (!tiles.is_tested()) return scheduled;

  TestTiles(algorithm, Halide::LoopLevel(result, block), columns.lanes, operands, storage);
  algorithm.chooses_direct.compute_at(result, tile_x).bound_extent(algorithm.tile, 1);
  Func& direct = algorithm.direct.compute_at(result, tile_x);
  direct.bound(channel, 0, columns.width()).bound(algorithm.down, 0, tiles.step());
  direct.bound_extent(algorithm.tile, 1).bound_extent(algorithm.panel, 1);
  StartInRegisters(direct, columns.width(), columns, tiles.step());
  UpdateInRegisters(direct, 0, columns.width(), columns, LoopsOf(algorithm.taps));
  direct.update().never_partition_all();
  scheduled.scratch.insert(scheduled.scratch.end(), {algorithm.peaks, algorithm.is_level});
  scheduled.rare = RareStage{direct, algorithm.chooses_direct};
  return scheduled;
}

}  // namespace

Pipelines WinogradTiles::Lower(const Operands& operands) const {
  return {Apply(*this, DefineWinograd(operands, *this), operands)};
}

}  // namespace sylvite
