#include "schedule/families/planes/algorithm.h"
#include "schedule/families/registers.h"
#include "schedule/families/transpose.h"
#include "schedule/guard.h"

namespace sylvite {

using Halide::Func;
using Halide::Var;

Pipelines Planes::Lower(const Operands& operands) const {
  PlanesAlgorithm algorithm = DefinePlanes(operands, *this);
  const Nest& nest = operands.nest();
  const Var &output = operands.vars()[0], &x = operands.vars()[1];
  const Var row("row"), block("block");

  // Halide interleaves the stores of the output channels.
  Func& result = algorithm.result;
  const VectorLoops loops = Vectorize(result, x, nest.extent(1), pixels, Overlap::kAllowed);
  result
      .split(operands.vars()[2], block, row, rows_per_block,
             TailFor(nest.extent(2), rows_per_block, Overlap::kForbidden))
      .reorder(loops.lane, output, loops.vector, row, loops.step, block)
      .unroll(output)
      .never_partition_all();

  Func& sum = algorithm.sum.compute_at(result, row).bound_extent(x, pixels.width());
  StartInRegisters(sum, pixels.width(), pixels, static_cast<int>(nest.extent(0).offset()));
  UpdateInRegisters(sum, 0, pixels.width(), pixels, LoopsOf(algorithm.terms));
  sum.update().never_partition_all();

  const Ints storage = Storage();
  Func planes = transposes ? algorithm.padded.in() : algorithm.padded;
  planes.never_partition_all()
      .compute_at(result, loops.step)
      .bound_extent(x, static_cast<int>(storage[0]));
  const std::vector<Var> axes = planes.args();
  for (size_t i = 0; i < axes.size(); ++i)
    planes.bound_storage(axes[i], static_cast<int>(i < storage.size() ? storage[i] : 1));
  if (transposes) {
    TransposeInBlocks(planes, algorithm.padded, {x, storage[0]}, {axes[1], depth}, pixels.lanes);
  } else {
    Vectorize(planes, x, storage[0], {pixels.lanes, 1}, Overlap::kForbidden);
  }
  return {Scheduled{result, operands.ThenAxes({loops.step, block}, 3), {planes}}};
}

}  // namespace sylvite
