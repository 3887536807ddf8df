#include "schedule/guard.h"

namespace sylvite {

Halide::TailStrategy TailFor(const Dim& extent, int step, Overlap overlap) {
  const std::optional<int64_t> known = extent.constant();
  if (step == 1 || (known && *known % step == 0)) return Halide::TailStrategy::RoundUp;
  if (known && *known > step && overlap == Overlap::kAllowed) {
    return Halide::TailStrategy::ShiftInwards;
  }
  return Halide::TailStrategy::GuardWithIf;
}

Dim StepWidth(const Dim& extent, int step) {
  const bool whole = TailFor(extent, step, Overlap::kAllowed) != Halide::TailStrategy::GuardWithIf;
  return whole ? step : Dim::Symbol("step_width", {0, step});
}

VectorLoops Vectorize(Halide::Stage stage, const Halide::Var& var, const Dim& extent,
                      Vectors vectors, Overlap overlap) {
  const VectorLoops loops{Halide::Var("lane"), Halide::Var("vector"), Halide::Var("step")};
  const Halide::Var within("within_step");
  const Halide::TailStrategy tail = TailFor(extent, vectors.width(), overlap);
  stage.split(var, loops.step, within, vectors.width(), tail)
      .split(within, loops.vector, loops.lane, vectors.lanes)
      .unroll(loops.vector);
  if (vectors.lanes > 1) stage.vectorize(loops.lane);
  if (tail != Halide::TailStrategy::RoundUp) {
    // A tail marks its loads as likely. To partition another loop, Halide would then solve the
    // conditions that choose them as if floats were real numbers, and so lose tests for NaN.
    stage.never_partition_all().partition(loops.step, Halide::Partition::Auto);
  }
  return loops;
}

void VectorizeSquare(Halide::Stage stage, const Halide::Var& across, const Halide::Var& down) {
  stage.vectorize(across).vectorize(down);
}

void VectorizeCopy(Halide::Stage stage, const Halide::RVar& lanes) { stage.vectorize(lanes); }

void VectorizeTerms(Halide::Stage stage, const Halide::RVar& terms) {
  stage.atomic().vectorize(terms);
}

}  // namespace sylvite
