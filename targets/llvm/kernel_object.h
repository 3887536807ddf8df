#pragma once

#include <string>
#include <string_view>

#include "targets/llvm/codegen.h"
#include "targets/target.h"

namespace sylvite {

// Repairs and retargets Halide's bitcode for one kernel, and compiles it. The code defines the
// hidden function `symbol`, as Call in ir/ops.h describes it, and needs no other symbol but
// the helpers of stack_depth.h.
MachineCode CompileKernel(std::string_view bitcode, const std::string& symbol, const Target& target,
                          CodeFormat format);

}  // namespace sylvite
