#pragma once

#include <span>
#include <string_view>

#include "targets/isa.h"

namespace sylvite {

// The numbers of a CPU's pipeline and caches, from which default schedules are made.
struct Core {
  // The CPU that LLVM orders the instructions for, if not the instruction set's. It adds no
  // feature.
  std::string_view llvm_tuning;
  int l1_bytes;
  int l2_bytes;
};

// One row of the target table. Adding a row adds no code.
struct Target {
  std::string_view name;
  std::string_view description;
  Isa isa;
  Core core;
};

// The instruction sets. An architecture's rows go from the least demanding to the most.
std::span<const Target> AllTargets();
// CPUs by name: each has the features of one of those, and its own caches and pipeline.
std::span<const Target> AllCpus();

// The row of that name among either, or null. "host" is the driver's business.
const Target* FindTarget(std::string_view name);

}  // namespace sylvite
