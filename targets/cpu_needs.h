#pragma once

#include "runtime/cpu.h"
#include "targets/target.h"

namespace sylvite {

// What the runtime must ask of a CPU before it runs the target's code.
CpuNeeds NeedsOf(const Target& target);

}  // namespace sylvite
