#pragma once

#include <Halide.h>

#include "schedule/families/apply.h"

namespace sylvite {

// Computes the stage only while its flag is set. Halide's own skipping of stages gives up on any
// condition that it cannot lift out of the consumer's loops.
Halide::Internal::Stmt SkipUnlessFlagged(const Halide::Internal::Stmt& body, const RareStage& rare);

}  // namespace sylvite
