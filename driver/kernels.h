#pragma once

#include <vector>

#include "driver/progress.h"
#include "schedule/kernels.h"
#include "targets/llvm/codegen.h"
#include "targets/target.h"

namespace sylvite {

// The code of each job, from the cache (objects only) or from a worker process.
std::vector<MachineCode> CompileKernels(const std::vector<KernelJob>& jobs, const Target& target,
                                        CodeFormat format, const Progress& progress);

}  // namespace sylvite
