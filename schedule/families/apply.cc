#include "schedule/families/apply.h"

#include <algorithm>
#include <bit>

#include "schedule/guard.h"

namespace sylvite {
namespace {

using Halide::Func;
using Halide::Var;
using Loops = std::vector<Halide::VarOrRVar>;

// `first`, and then the nest's axes from `from` outwards.
std::vector<Var> ThenAxes(std::vector<Var> first, const Operands& operands, int from) {
  first.insert(first.end(), operands.vars().begin() + from, operands.vars().end());
  return first;
}

// Starts one register tile of `accumulator`, whose first two axes it spans.
void StartInRegisters(Func accumulator, const Dim& width, Vectors vectors, int height) {
  accumulator.bound_extent(accumulator.args()[1], height);
  Vectorize(accumulator, accumulator.args()[0], width, vectors, Overlap::kForbidden);
  accumulator.unroll(accumulator.args()[1]);
}

// Holds that tile while all the `terms` of an update run over it. `within_lane` are terms too.
void UpdateInRegisters(Func accumulator, int update, const Dim& width, Vectors vectors,
                       const Loops& terms, Loops within_lane = {}) {
  const Var down = accumulator.args()[1];
  const VectorLoops loops = Vectorize(accumulator.update(update), accumulator.args()[0], width,
                                      vectors, Overlap::kForbidden);
  Loops order = std::move(within_lane);
  order.insert(order.end(), {loops.lane, loops.vector, down});
  order.insert(order.end(), terms.begin(), terms.end());
  order.emplace_back(loops.step);
  accumulator.update(update).reorder(order).unroll(down);
}

Loops LoopsOf(const Halide::RDom& domain) {
  Loops loops;
  for (int i = 0; i < domain.dimensions(); ++i) loops.emplace_back(domain[i]);
  return loops;
}

void SumInRegisters(Func sum, const Halide::RDom& domain, const RegisterTile& tile,
                    int terms_per_lane) {
  Loops terms = LoopsOf(domain);
  Loops within_lane;
  if (terms_per_lane > 1) {
    within_lane = {terms[0]};
    terms.erase(terms.begin());
    VectorizeTerms(sum.update(), domain.x);
  }
  if (tile.sum_unroll > 1) {
    const Halide::RVar unrolled("unrolled");
    sum.update().split(terms[0], terms[0], unrolled, tile.sum_unroll).unroll(unrolled);
    terms.insert(terms.begin(), unrolled);
  }
  sum.bound(sum.args()[0], 0, tile.columns.width());
  StartInRegisters(sum, tile.columns.width(), tile.columns, tile.rows);
  UpdateInRegisters(sum, 0, tile.columns.width(), tile.columns, terms, within_lane);
}

// `depth` is how many terms a panel has.
std::optional<PanelStream> StreamOf(const Operands& operands, const RegisterTile& tile,
                                    const Var& panel_loop, const Var& tile_loop, const Dim& depth) {
  if (!tile.prefetch) return std::nullopt;
  const Contraction& contraction = *operands.nest().contraction();
  const Halide::ImageParam& weights = operands.buffers()[contraction.rhs];
  const int row_bytes = tile.columns.width() * weights.type().bytes();
  PanelStream stream = {weights.name(), panel_loop.name(), tile_loop.name(), row_bytes,
                        row_bytes * tile.sum_unroll * contraction.terms_per_lane};
  if (contraction.packed) {
    stream.panel_bytes *= static_cast<int>(depth.constant().value());
  } else {
    stream.row_stride =
        Halide::cast<int64_t>(operands.ExprOf(contraction.sums[0].strides[contraction.rhs])) *
        weights.type().bytes();
  }
  return stream;
}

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
               const Operands& operands, const WinogradStorage& storage) {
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

Scheduled ApplyAlongRows(Vectors vectors, RowsAlgorithm& algorithm, const Operands& operands) {
  const Var& position = operands.vars()[0];
  const Dim& length = operands.nest().axes[0].extent;
  const Halide::LoopLevel row(algorithm.result, operands.vars()[1]);
  algorithm.result.never_partition_all();  // As Vectorize does, for the tails within a row.
  if (std::get<Rows>(operands.nest().family).stores_whole_rows) {
    Vectorize(algorithm.result, position, length, vectors, Overlap::kAllowed);
  }
  for (Func& kept : algorithm.kept) {
    kept.compute_at(row).bound(position, 0, operands.ExprOf(length));
    Vectorize(kept, position, length, vectors, Overlap::kAllowed);
  }
  for (Func& value : algorithm.per_row) value.compute_at(row);
  auto covering = [&](int width) {
    const int lanes = std::min(static_cast<int>(std::bit_floor<unsigned>(vectors.lanes)), width);
    return Vectors{lanes, width / lanes};
  };
  for (RowsAlgorithm::Fold& fold : algorithm.folds) {
    fold.total.compute_at(row);
    if (fold.blocks.empty()) continue;
    constexpr int kQuarter = kReduceLanes / 4;
    Vectorize(fold.quarters.compute_at(row), position, kQuarter, covering(kQuarter),
              Overlap::kForbidden);
    Vectorize(fold.partials.compute_at(row), position, kReduceLanes, covering(kReduceLanes),
              Overlap::kForbidden);
    for (int i = 0; i < std::ssize(fold.blocks); ++i) {
      const VectorLoops loops = Vectorize(fold.partials.update(i), position, kReduceLanes,
                                          covering(kReduceLanes), Overlap::kForbidden);
      fold.partials.update(i).reorder(loops.lane, loops.vector, fold.blocks[i].x, loops.step);
    }
  }
  return {algorithm.result, ThenAxes({}, operands, 1), algorithm.kept};
}

Scheduled ApplyAcrossRows(Vectors vectors, RowsAlgorithm& algorithm, const Operands& operands) {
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
  return {algorithm.result, ThenAxes({loops.step}, operands, 2), algorithm.kept};
}

}  // namespace

Scheduled Apply(const PointwiseSchedule& schedule, Func result, const Operands& operands) {
  if (schedule.interleave) {
    const VectorLoops loops = Vectorize(result, operands.vars()[1], operands.nest().axes[1].extent,
                                        schedule.vectors, Overlap::kAllowed);
    result.unroll(operands.vars()[0]);
    return {result, ThenAxes({loops.step}, operands, 2), {}};
  }
  const VectorLoops loops = Vectorize(result, operands.vars()[0], operands.nest().axes[0].extent,
                                      schedule.vectors, Overlap::kAllowed);
  if (schedule.inner_axis != 0) result.reorder(operands.vars()[schedule.inner_axis], loops.step);
  return {result, ThenAxes({loops.step}, operands, 1), {}};
}

Scheduled Apply(const RowsSchedule& schedule, RowsAlgorithm algorithm, const Operands& operands) {
  return std::get<Rows>(operands.nest().family).along_last
             ? ApplyAlongRows(schedule.vectors, algorithm, operands)
             : ApplyAcrossRows(schedule.vectors, algorithm, operands);
}

Scheduled Apply(const ContractionSchedule& schedule, ContractionAlgorithm algorithm,
                const Operands& operands) {
  const Nest& nest = operands.nest();
  const auto& contraction = std::get<Contraction>(nest.family);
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
  SumInRegisters(sum, algorithm.terms, schedule.tile, nest.contraction()->terms_per_lane);

  Scheduled scheduled{result,
                      ThenAxes(outer_loops, operands, 2),
                      {},
                      StreamOf(operands, schedule.tile, loops.step, tile, SumLength(contraction))};
  if (schedule.copy_panel) {
    Func& panel = scheduled.scratch.emplace_back(algorithm.panel);
    panel.compute_at(result, loops.step).bound(column, 0, width);
    panel.bound_extent(algorithm.panel_index, 1);
    if (nest.axes[0].strides[contraction.rhs] == 1) {
      Vectorize(panel, column, width, schedule.tile.columns, Overlap::kForbidden);
    }
  }
  return scheduled;
}

Scheduled Apply(const WinogradSchedule& schedule, WinogradAlgorithm algorithm,
                const Operands& operands) {
  const Nest& nest = operands.nest();
  const auto& tiles = std::get<WinogradTiles>(nest.family);
  const Var& channel = operands.vars()[0];
  const Vectors columns = schedule.tile.columns;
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
      .split(tile_y, block, tile_y, schedule.rows_per_block, Halide::TailStrategy::GuardWithIf)
      .reorder(loops.lane, loops.vector, x, y, tile_x, tile_y, loops.step, block)
      .never_partition_all();

  const WinogradStorage storage = StorageOf(nest, schedule);
  const Dim& depth = tiles.sums[0].extent;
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
  sums.split(algorithm.tile, group, row, schedule.tile.rows, Halide::TailStrategy::RoundUp)
      .unroll(row);
  SumInRegisters(algorithm.sum.compute_at(sums, group), algorithm.terms, schedule.tile,
                 nest.contraction()->terms_per_lane);

  Func& outputs = algorithm.outputs;
  outputs.compute_at(result, tile_x).bound(channel, 0, columns.width());
  outputs.bound(algorithm.across, 0, tiles.step()).bound(algorithm.down, 0, tiles.step());
  outputs.bound_extent(algorithm.tile, 1).bound_extent(algorithm.panel, 1);
  TransformInRegisters(algorithm.half_outputs, outputs, algorithm, columns.width(), columns.lanes);

  TestTiles(algorithm, Halide::LoopLevel(result, block), columns.lanes, operands, storage);
  algorithm.chooses_direct.compute_at(result, tile_x).bound_extent(algorithm.tile, 1);
  Func& direct = algorithm.direct.compute_at(result, tile_x);
  direct.bound(channel, 0, columns.width()).bound(algorithm.down, 0, tiles.step());
  direct.bound_extent(algorithm.tile, 1).bound_extent(algorithm.panel, 1);
  StartInRegisters(direct, columns.width(), columns, tiles.step());
  UpdateInRegisters(direct, 0, columns.width(), columns, LoopsOf(algorithm.taps));
  direct.update().never_partition_all();
  return {result,
          ThenAxes({loops.step, block}, operands, 3),
          {inputs, sums, algorithm.peaks, algorithm.is_level},
          StreamOf(operands, schedule.tile, algorithm.across, group, depth),
          RareStage{direct, algorithm.chooses_direct}};
}

Scheduled Apply(const StencilSchedule& schedule, StencilAlgorithm algorithm,
                const Operands& operands) {
  const std::vector<Axis>& axes = operands.nest().axes;
  const Var& channel = operands.vars()[0];
  const Var pixel("pixel");
  const Var tile("tile");

  Func& result = algorithm.result;
  const VectorLoops loops =
      Vectorize(result, channel, axes[0].extent, schedule.channels, Overlap::kAllowed);
  result
      .split(operands.vars()[1], tile, pixel, schedule.pixels,
             TailFor(axes[1].extent, schedule.pixels, Overlap::kAllowed))
      .reorder(loops.lane, loops.vector, pixel, loops.step, tile)
      .never_partition_all();
  if (schedule.unroll_stores) result.unroll(pixel);

  Func& folded = algorithm.folded;
  folded.compute_at(result, loops.step).bound_storage(channel, schedule.channels.width());
  // Halide cannot always tell, once the updates are for some rows only.
  for (const Var& outer : ThenAxes({}, operands, 2)) folded.bound_extent(outer, 1);
  const Dim width = StepWidth(axes[0].extent, schedule.channels.width());
  StartInRegisters(folded, width, schedule.channels, schedule.pixels);
  for (int update = 0; update < folded.num_update_definitions(); ++update) {
    const Loops taps = LoopsOf(algorithm.taps[update]);
    UpdateInRegisters(folded, update, width, schedule.channels, taps);
    if (!schedule.unroll_taps) continue;
    for (const Halide::VarOrRVar& tap : taps) folded.update(update).unroll(tap);
  }
  return {result, ThenAxes({loops.step, tile}, operands, 2), {}};
}

}  // namespace sylvite
