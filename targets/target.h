#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/integer_unit.h"

namespace sylvite {

enum class Arch : uint8_t { kX86_64, kAArch64, kRiscV64 };

// As //toolchains, Debian and QEMU spell it.
std::string_view ArchName(Arch arch);

// Where a multiply-add takes a factor from that is the same for all its lanes.
enum class SharedFactor : uint8_t {
  kBroadcast,  // A vector that a load has filled with it.
  kLane,       // One lane of a vector, so that one load serves several terms.
  kScalar,     // A scalar register.
};

// One row of the target table. Adding a row adds no code.
struct Target {
  std::string_view name;
  std::string_view description;
  Arch arch;

  std::string_view llvm_cpu;
  std::string_view llvm_features;
  // The CPU whose pipeline the instructions are ordered for, if not `llvm_cpu`. It adds no feature.
  std::string_view llvm_tuning;
  std::string_view halide_target;
  // QEMU's -cpu for a machine that just suffices, or empty if QEMU cannot emulate one.
  std::string_view qemu_cpu;

  // The vectors that schedules work with, and how many of them fit in registers. Without a vector
  // unit, `vector_bytes` is 0 and the registers are the scalar floating-point ones.
  int vector_bytes;
  int vector_registers;
  SharedFactor shared_factor;
  IntegerUnit integers;
  // Without it, sums of products round twice, and so differ from every other target's.
  bool has_fma = true;
  // The least VLEN that RISC-V vector code is right for, in bits; otherwise 0.
  int min_vlen = 0;
  int l1_bytes;
  int l2_bytes;
};

// The instruction sets. An architecture's rows go from the least demanding to the most.
std::span<const Target> AllTargets();
// CPUs by name: each has the features of one of those, and its own caches and pipeline.
std::span<const Target> AllCpus();

// The row of that name among either, or null. "host" is the driver's business.
const Target* FindTarget(std::string_view name);

}  // namespace sylvite
