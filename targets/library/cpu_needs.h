#pragma once

#include <vector>

#include "runtime/arch/cpu_needs.h"
#include "targets/target.h"

namespace sylvite {

// What the runtime must ask of a CPU before it runs the target's code.
CpuNeeds NeedsOf(const Target& target);

// The targets of one library, with the most demanding first and each once. Throws UserError if
// their architectures differ, or if the runtime could not tell two of them apart.
std::vector<const Target*> BestFirst(std::vector<const Target*> targets);

}  // namespace sylvite
