#pragma once

#include <vector>

#include "schedule/kernels.h"
#include "targets/llvm/codegen.h"
#include "targets/target.h"

namespace sylvite {

// The code of each job, from the cache (objects only) or from a worker process. With `progress`,
// they are counted on stderr if that is a terminal.
std::vector<MachineCode> CompileKernels(const std::vector<KernelJob>& jobs, const Target& target,
                                        CodeFormat format, bool progress);

}  // namespace sylvite
