#include "targets/target.h"

#include <algorithm>
#include <array>

namespace sylvite {
namespace {

constexpr int kKiB = 1024;

// Told of vectors this long, Halide keeps ours fixed-width, and so right at every VLEN.
constexpr std::string_view kHalideRiscV = "riscv-64-linux-rvv-vector_bits_16384";

// Cache sizes are those of the smaller cores that each row is met on.
constexpr std::array kTargets = {
    Target{.name = "x86-64-v3",
           .description = "x86-64 with AVX2 and FMA",
           .arch = Arch::kX86_64,
           .llvm_cpu = "x86-64-v3",
           .llvm_features = "",
           .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c",
           .qemu_cpu = "max",
           .vector_bytes = 32,
           .vector_registers = 16,
           .scalar_operands = false,
           .pairs_products = true,
           .min_vlen = 0,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 512 * kKiB},
    Target{.name = "x86-64-v4",
           .description = "x86-64 with AVX-512 (F, CD, BW, DQ, VL)",
           .arch = Arch::kX86_64,
           .llvm_cpu = "x86-64-v4",
           .llvm_features = "-prefer-256-bit",
           .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c-avx512-avx512_skylake",
           .qemu_cpu = "",
           .vector_bytes = 64,
           .vector_registers = 32,
           .scalar_operands = false,
           .pairs_products = true,
           .min_vlen = 0,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 1024 * kKiB},
    Target{.name = "x86-64-v4-vnni",
           .description = "x86-64 with AVX-512 and VNNI",
           .arch = Arch::kX86_64,
           .llvm_cpu = "x86-64-v4",
           .llvm_features = "-prefer-256-bit,+avx512vnni,+fast-dpwssd",
           .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c-avx512-avx512_skylake",
           .qemu_cpu = "",
           .vector_bytes = 64,
           .vector_registers = 32,
           .scalar_operands = false,
           .pairs_products = true,
           .min_vlen = 0,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 1024 * kKiB},
    Target{.name = "aarch64",
           .description = "Armv8-A with NEON",
           .arch = Arch::kAArch64,
           .llvm_cpu = "generic",
           .llvm_features = "+neon",
           .halide_target = "arm-64-linux",
           .qemu_cpu = "cortex-a53",
           .vector_bytes = 16,
           .vector_registers = 32,
           .scalar_operands = false,
           .pairs_products = false,
           .min_vlen = 0,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 256 * kKiB},
    Target{.name = "rv64gc",
           .description = "RISC-V without vectors",
           .arch = Arch::kRiscV64,
           .llvm_cpu = "generic-rv64",
           .llvm_features = "+m,+a,+f,+d,+c",
           .halide_target = kHalideRiscV,
           .qemu_cpu = "rv64",
           .vector_bytes = 0,
           .vector_registers = 32,
           .scalar_operands = false,
           .pairs_products = false,
           .min_vlen = 0,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 256 * kKiB},
    // The RVV rows work with pairs of registers (LMUL 2), which halves the instructions.
    Target{.name = "rv64gcv",
           .description = "RISC-V with RVV 1.0, VLEN 128 and up",
           .arch = Arch::kRiscV64,
           .llvm_cpu = "generic-rv64",
           .llvm_features = "+m,+a,+f,+d,+c,+v,+zvl128b",
           .halide_target = kHalideRiscV,
           .qemu_cpu = "rv64,v=true,vlen=128,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
           .vector_bytes = 32,
           .vector_registers = 16,
           .scalar_operands = true,
           .pairs_products = false,
           .min_vlen = 128,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 256 * kKiB},
    Target{.name = "rv64gcv-256",
           .description = "RISC-V with RVV 1.0, VLEN 256 and up",
           .arch = Arch::kRiscV64,
           .llvm_cpu = "generic-rv64",
           .llvm_features = "+m,+a,+f,+d,+c,+v,+zvl256b",
           .halide_target = kHalideRiscV,
           .qemu_cpu = "rv64,v=true,vlen=256,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
           .vector_bytes = 64,
           .vector_registers = 16,
           .scalar_operands = true,
           .pairs_products = false,
           .min_vlen = 256,
           .l1_bytes = 32 * kKiB,
           .l2_bytes = 512 * kKiB},
};

}  // namespace

std::span<const Target> AllTargets() { return kTargets; }

const Target* FindTarget(std::string_view name) {
  const auto* row = std::ranges::find(kTargets, name, &Target::name);
  return row == kTargets.end() ? nullptr : row;
}

}  // namespace sylvite
