#include "schedule/families/pointwise/family.h"
#include "schedule/families/transpose.h"
#include "schedule/guard.h"
#include "schedule/halide/operands.h"
#include "schedule/halide/scheduled.h"

namespace sylvite {

Pipelines Pointwise::Lower(const Operands& operands) const {
  Halide::Func result = operands.Result({});
  if (interleave) {
    const VectorLoops loops = Vectorize(result, operands.vars()[1], operands.nest().axes[1].extent,
                                        vectors, Overlap::kAllowed);
    result.unroll(operands.vars()[0]);
    return {Scheduled{result, operands.ThenAxes({loops.step}, 2)}};
  }
  if (Transposes(operands.nest())) {
    const auto axis = [&](int index) {
      return BlockAxis{operands.vars()[index], operands.nest().extent(index).offset()};
    };
    const Halide::Func copy = result.in();
    const Halide::Var step =
        TransposeInBlocks(copy, result, axis(0), axis(inner_axis), vectors.lanes);
    return {Scheduled{copy, operands.ThenAxes({step}, 1)}};
  }
  const VectorLoops loops = Vectorize(result, operands.vars()[0], operands.nest().axes[0].extent,
                                      vectors, Overlap::kAllowed);
  if (inner_axis != 0) result.reorder(operands.vars()[inner_axis], loops.step);
  return {Scheduled{result, operands.ThenAxes({loops.step}, 1)}};
}

}  // namespace sylvite
