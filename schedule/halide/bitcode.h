#pragma once

#include <string>

#include "schedule/plan.h"
#include "targets/target.h"

namespace sylvite {

// Defines the plan's algorithm, applies its schedule, and has Halide compile it. The bitcode is as
// targets/llvm/kernel_bitcode.h describes.
std::string EmitBitcode(const KernelPlan& plan, const Target& target);

}  // namespace sylvite
