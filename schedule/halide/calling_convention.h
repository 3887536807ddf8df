#pragma once

// Halide's own convention needs its runtime: buffer structs, a thread pool and malloc. A kernel
// has the one that Call describes in ir/ops.h instead.

#include <Halide.h>

#include <vector>

#include "schedule/halide/operands.h"
#include "schedule/halide/scheduled.h"

namespace sylvite {

std::vector<Halide::Argument> KernelArguments();

// Rewrites a lowered pipeline to use KernelArguments alone. Its parallel loop becomes one task's
// share of the trips, and its large allocations become parts of the scratch.
Halide::Internal::Stmt AdoptCallingConvention(const Halide::Internal::Stmt& body,
                                              const Operands& operands, const Scheduled& scheduled,
                                              int pointer_bits);

// A constant or one of the plan's arguments, in 64 bits.
Halide::Expr WideValue(const KernelPlan& plan, const Dim& dim);

}  // namespace sylvite
