#pragma once

// The scheduling calls that transpose blocks in registers.

#include <Halide.h>

#include "schedule/guard.h"

namespace sylvite {

// One axis of a transposing copy.
struct BlockAxis {
  Halide::Var var;
  int64_t extent;
};

// `copy` is a wrapper of `source`, and is stored along `written`, which is their first axis.
// `source` reads memory along `read`. Both then use whole vectors, of up to `lanes`. The loop over
// the blocks of `read` keeps its name, and lies inside the one that this returns.
Halide::Var TransposeInBlocks(Halide::Func copy, Halide::Func source, const BlockAxis& written,
                              const BlockAxis& read, int lanes);

}  // namespace sylvite
