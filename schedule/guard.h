#pragma once

#include <Halide.h>

#include "ir/dim.h"
#include "schedule/settings.h"

namespace sylvite {

// The loops that one axis is split into.
struct VectorLoops {
  Halide::Var lane, vector, step;
};

// Whether a last step that would overrun may instead move back over elements already done. That
// needs a stage that only writes, and no producer that relies on steps being aligned.
enum class Overlap : bool { kForbidden, kAllowed };

// The static-shape guard: the only function that vectorises. `extent` is what `var` spans in
// `stage`. A static extent gets exact vectors. Any other is never taken on trust: it gets whole
// vectors under a run-time test, and a masked tail. So nothing outside the extent is read or
// written, even when it is 0 or 1.
VectorLoops Vectorize(Halide::Stage stage, const Halide::Var& var, const Dim& extent,
                      Vectors vectors, Overlap overlap);

// Makes two loops of two trips one vector.
void VectorizeSquare(Halide::Stage stage, const Halide::Var& across, const Halide::Var& down);

// Makes the terms of an integer sum, whose extent is static, part of each lane.
void VectorizeTerms(Halide::Stage stage, const Halide::RVar& terms);

// Makes a vector of a loop of a static extent, whose trips write to different places.
void VectorizeCopy(Halide::Stage stage, const Halide::RVar& lanes);

// How to end a loop over `extent` in steps of `step`, by the same rule.
Halide::TailStrategy TailFor(const Dim& extent, int step, Overlap overlap);

// What a producer spans if it is computed at each such step, where overlap is allowed.
Dim StepWidth(const Dim& extent, int step);

}  // namespace sylvite
