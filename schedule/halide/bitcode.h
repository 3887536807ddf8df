#pragma once

#include <string>

#include "schedule/families/families.h"
#include "schedule/plan.h"
#include "targets/isa.h"

namespace sylvite {

// Has the family define and schedule its pipelines, and Halide compile them. `dot` is the
// instruction that the kernel multiplies with. The bitcode is as targets/llvm/kernel_bitcode.h
// describes.
std::string EmitBitcode(const KernelPlan& plan, const Family& family, const Isa& isa,
                        const Dot& dot);

}  // namespace sylvite
