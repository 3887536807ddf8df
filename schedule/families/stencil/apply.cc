#include "schedule/families/registers.h"
#include "schedule/families/stencil/algorithm.h"
#include "schedule/guard.h"

namespace sylvite {

using Halide::Func;
using Halide::Var;

Pipelines Stencil::Lower(const Operands& operands) const {
  StencilAlgorithm algorithm = DefineStencil(operands, *this);
  const std::vector<Axis>& axes = operands.nest().axes;
  const Var& channel = operands.vars()[0];
  const Var pixel("pixel");
  const Var tile("tile");

  Func& result = algorithm.result;
  const VectorLoops loops = Vectorize(result, channel, axes[0].extent, channels, Overlap::kAllowed);
  result
      .split(operands.vars()[1], tile, pixel, pixels,
             TailFor(axes[1].extent, pixels, Overlap::kAllowed))
      .reorder(loops.lane, loops.vector, pixel, loops.step, tile)
      .never_partition_all();
  if (unroll_stores) result.unroll(pixel);

  Func& sums = algorithm.folded;
  sums.compute_at(result, loops.step).bound_storage(channel, channels.width());
  // Halide cannot always tell, once the updates are for some rows only.
  for (const Var& outer : operands.ThenAxes({}, 2)) sums.bound_extent(outer, 1);
  const Dim width = StepWidth(axes[0].extent, channels.width());
  StartInRegisters(sums, width, channels, pixels);
  for (int update = 0; update < sums.num_update_definitions(); ++update) {
    const Loops taps = LoopsOf(algorithm.taps[update]);
    UpdateInRegisters(sums, update, width, channels, taps);
    // Halide would partition the loop over a dilated window's rows, and does that wrongly.
    sums.update(update).never_partition_all();
    const int within_row = (members > 1 ? 1 : 0) + (UnrollsRows() ? 1 : 0);
    for (int i = 0; i < within_row; ++i) sums.update(update).unroll(taps[i]);
    if (!unroll_taps) continue;
    // Bytes that have been joined or widened stay in registers only while the next pixels need
    // them.
    if (dot->sum == DType::kI32 && dot->sum_registers == 1) {
      // Scalar registers hold only one row of weights.
      Loops order = dot->scalar_sum == ScalarSum::kNone ? taps : Loops{taps[0]};
      order.emplace_back(operands.vars()[1]);
      sums.update(update).reorder(order);
    }
    for (const Halide::VarOrRVar& tap : taps) sums.update(update).unroll(tap);
  }
  return {Scheduled{result, operands.ThenAxes({loops.step, tile}, 2)}};
}

}  // namespace sylvite
