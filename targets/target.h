#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sylvite {

enum class Arch : uint8_t { kX86_64, kAArch64, kRiscV64 };

// One row of the target table. Adding a row adds no code.
struct Target {
  std::string_view name;
  std::string_view description;
  Arch arch;

  std::string_view llvm_cpu;
  std::string_view llvm_features;
  std::string_view halide_target;
  // QEMU's -cpu for a machine that just suffices, or empty if QEMU cannot emulate one.
  std::string_view qemu_cpu;

  // The vectors that schedules work with, and how many of them fit in registers. Without a vector
  // unit, `vector_bytes` is 0 and the registers are the scalar floating-point ones.
  int vector_bytes;
  int vector_registers;
  // Whether a multiply-add can take one factor straight from a scalar register.
  bool scalar_operands;
  // Whether one instruction adds the products of two neighbouring 16-bit integers.
  bool pairs_products;
  // The least VLEN that RISC-V vector code is right for, in bits; otherwise 0.
  int min_vlen;
  int l1_bytes;
  int l2_bytes;
};

std::span<const Target> AllTargets();

// The row of that name, or null. "host" is the driver's business.
const Target* FindTarget(std::string_view name);

}  // namespace sylvite
