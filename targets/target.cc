#include "targets/target.h"

#include <algorithm>
#include <array>

#include "targets/arch/architectures.h"

namespace sylvite {
namespace {

// Told of vectors this long, Halide keeps ours fixed-width, and so right at every VLEN.
constexpr std::string_view kHalideRiscV = "riscv-64-linux-rvv-vector_bits_16384";

using enum DType;
using enum SharedFactor;

// Each instruction is its name; the types left, right and sum; its terms, shared factor and
// temporaries. On x86 the broadcast takes a register, and a separate multiplication another.
// pmaddubsw takes a third, for the ones with which pmaddwd then adds its pairs.
constexpr Dot kMulps = {"mulps", kF32, kF32, kF32, 1, kBroadcast, 2, 1, /*fused=*/false};
constexpr Dot kVfmadd = {"vfmadd", kF32, kF32, kF32, 1, kBroadcast, 1};
constexpr Dot kPmaddwd = {"pmaddwd", kI16, kI16, kI32, 2, kBroadcast, 2};
constexpr Dot kPmaddubsw = {"pmaddubsw", kU8, kI8, kI32,           4,
                            kBroadcast,  3,   1,   /*fused=*/true, /*weight_limit=*/64};
constexpr Dot kVpdpwssd = {"vpdpwssd", kI16, kI16, kI32, 2, kBroadcast, 1};
constexpr Dot kVpdpbusd = {"vpdpbusd", kU8, kI8, kI32, 4, kBroadcast, 1};
constexpr Dot kVfmacc = {"vfmacc", kF32, kF32, kF32, 1, kScalar, 0};
constexpr Dot kVwmacc = {"vwmacc", kI16, kI16, kI32, 1, kScalar, 0};
// NEON and scalar code load the left operands of the next rows early, into three registers.
constexpr Dot kFmla = {"fmla", kF32, kF32, kF32, 1, kLane, 3};
constexpr Dot kSmlal = {"smlal", kI16, kI16, kI32, 1, kLane, 3, /*sum_registers=*/2};
constexpr Dot kSdot = {"sdot", kI8, kI8, kI32, 4, kLane, 3};
// This is smull, smlal for each further link, and then sadalp.
constexpr Dot Smull(std::string_view name, int chain) {
  return {.name = name,
          .left = kI8,
          .right = kI8,
          .sum = kI32,
          .terms = 2,
          .shared = kLane,
          .temporaries = 4,
          .sum_registers = 2,
          .chain = chain};
}
constexpr Dot kSmullOf2 = Smull("smull of 2", 2), kSmullOf4 = Smull("smull of 4", 4);
// This is vwmul, vwmacc for each further link, and then vwadd.
constexpr Dot kVwmulOf4 = {.name = "vwmul of 4",
                           .left = kI8,
                           .right = kI8,
                           .sum = kI32,
                           .terms = 1,
                           .shared = kScalar,
                           .temporaries = 2,
                           .sum_registers = 2,
                           .chain = 4};
constexpr Dot kSmmla = {.name = "smmla",
                        .left = kI8,
                        .right = kI8,
                        .sum = kI32,
                        .terms = 8,
                        .shared = kLane,
                        .temporaries = 2,
                        .rows = 2,
                        .has_stand_in = true};
constexpr Dot kFmlaOfHalves = {"fmla of f16", kF16, kF16, kF16, 1, kLane, 3};
constexpr Dot kVfmaccOfHalves = {"vfmacc of f16", kF16, kF16, kF16, 1, kScalar, 0};
constexpr Dot kFmadd = {"fmadd", kF32, kF32, kF32, 1, kScalar, 3};

constexpr std::array kSseDots = {kMulps, kPmaddubsw, kPmaddwd};
constexpr std::array kAvxDots = {kVfmadd, kPmaddubsw, kPmaddwd};
constexpr std::array kVnniDots = {kVfmadd, kVpdpbusd, kVpdpwssd};
constexpr Dot WithStandIn(Dot dot) {
  dot.has_stand_in = true;
  return dot;
}
constexpr std::array kAvxVnniDots = {kVfmadd, WithStandIn(kVpdpbusd), kVpdpwssd};
constexpr std::array kRvvDots = {kVfmacc, kVwmulOf4, kVwmacc};
constexpr std::array kZvfhDots = {kVfmacc, kVwmulOf4, kVwmacc, kVfmaccOfHalves};
constexpr std::array kNeonDots = {kFmla, kSmullOf4, kSmullOf2, kSmlal};
constexpr std::array kDotProdDots = {kFmla, kSdot, kSmlal};
constexpr std::array kHalfDots = {kFmla, kSdot, kSmlal, kFmlaOfHalves};
constexpr std::array kMatrixDots = {kFmla, kSmmla, kSdot, kSmlal, kFmlaOfHalves};
constexpr Dot kVfma = {"vfma", kF32, kF32, kF32, 1, kBroadcast, 2};
constexpr Dot kVmlal = {"vmlal", kI16, kI16, kI32, 1, kBroadcast, 2, /*sum_registers=*/2};
constexpr std::array kNeon32Dots = {kVfma, kVmlal};

// These add into a scalar register. See ir/dot.h.
constexpr Dot InScalars(std::string_view name, int terms, ScalarSum form) {
  return {.name = name,
          .left = kI8,
          .right = kI8,
          .sum = kI32,
          .terms = terms,
          .shared = kScalar,
          .scalar_sum = form};
}
constexpr Dot kMla = InScalars("mla", 1, ScalarSum::kPlain);
constexpr Dot kVfmaOfHelium = {"vfma", kF32, kF32, kF32, 1, kScalar, 0};
constexpr std::array kPlainDots = {kFmadd, kMla};
constexpr std::array kLongWordDots = {kFmadd, InScalars("mul of two", 1, ScalarSum::kTwoColumns)};
constexpr std::array kDspDots = {kFmadd, InScalars("smlad", 4, ScalarSum::kHalvesOfWords), kMla};
constexpr std::array kHeliumDots = {kVfmaOfHelium,
                                    InScalars("vmladav", 16, ScalarSum::kAcrossLanes)};

// The left operand is in L1 more often than the right one is.
constexpr Core kX86Core = {.left_load_cost = 0.3,
                           .right_load_cost = 0.6,
                           .loop_cost = 0.5,
                           .largest_unrolled_tile = 32,
                           .packed_vectors = {2, 2},
                           .lookup_cost = 4,
                           .overlaps_chains = false,
                           .has_spare_issue_slots = true,
                           .interleaves_cheaply = true};
// One load fills two registers of the right operand. With over 14 pixels, a 3x3 window spills.
constexpr Core kNeonCore = {.left_load_cost = 1,
                            .right_load_cost = 0.5,
                            .loop_cost = 3,
                            .pixels_in_flight = 14,
                            .longest_unrolled_epilogue = 16,
                            .packed_vectors = {1, 32},
                            .interleaves_cheaply = true};
// A multiply-add on a pair of registers takes twice as long as a scalar load.
constexpr Core kRvvCore = {
    .left_load_cost = 0.5, .right_load_cost = 1.5, .loop_cost = 1, .longest_unrolled_epilogue = 16};
// A load takes no offset, so each row's needs an address of its own.
constexpr Core kNeon32Core = {.left_load_cost = 2,
                              .right_load_cost = 1,
                              .loop_cost = 2,
                              .sums_in_flight = 4,
                              .pixels_in_flight = 4,
                              .longest_unrolled_epilogue = 16,
                              .interleaves_cheaply = true};
constexpr Core kScalarCore = {.left_load_cost = 1, .right_load_cost = 1, .loop_cost = 2};

constexpr Core kSmallCore = {.left_load_cost = 1,
                             .right_load_cost = 1,
                             .loop_cost = 2,
                             .sums_in_flight = 4,
                             .pixels_in_flight = 5,
                             .largest_unrolled_tile = 0};

constexpr Core WithCaches(Core core, int l1_kib, int l2_kib) {
  core.l1_bytes = l1_kib * 1024;
  core.l2_bytes = l2_kib * 1024;
  return core;
}

constexpr uint32_t kMiB = 1 << 20;
constexpr EmulatedBoard kMicrobit = {
    "-M microbit -global nrf51-soc.flash-size=16777216 -global nrf51-soc.sram-size=16777216",
    0,
    {0x400, 15 * kMiB},
    {0x20000000, 16 * kMiB}};
constexpr EmulatedBoard Mps2(std::string_view options, uint32_t boot, uint32_t ram) {
  return {options, boot, {boot + 0x400, 4 * kMiB - 0x400}, {ram, 16 * kMiB}};
}
constexpr EmulatedBoard kAn385 = Mps2("-M mps2-an385", 0, 0x21000000),
                        kAn386 = Mps2("-M mps2-an386", 0, 0x21000000),
                        kAn500 = Mps2("-M mps2-an500", 0, 0x60000000),
                        kAn505 = Mps2("-M mps2-an505", 0x10000000, 0x80000000);
constexpr EmulatedBoard kAn547 = {
    "-M mps3-an547", 0, {0x60000000, 64 * kMiB}, {0x64000000, 64 * kMiB}};
constexpr EmulatedBoard Virt(std::string_view options) {
  return {options, 0x80000000, {0x80000400, 64 * kMiB - 0x400}, {0x84000000, 64 * kMiB}};
}
constexpr EmulatedBoard kVirt =
                            Virt("-M virt -m 256M -bios none -cpu rv32,a=false,f=false,d=false"),
                        kVirtWithFloats = Virt("-M virt -m 256M -bios none -cpu rv32,d=false");

// Halide knows none of them, and so is asked for code without any CPU's intrinsics.
constexpr Target Microcontroller(std::string_view name, std::string_view description,
                                 const Architecture& architecture, const EmulatedBoard& board,
                                 std::string_view features, std::span<const Dot> dots) {
  const bool is_arm = &architecture != &kRiscV32 && &architecture != &kRiscV32WithFloats;
  const bool has_floats =
      &architecture == &kCortexMWithFloats || &architecture == &kRiscV32WithFloats;
  const bool has_helium = dots.back().scalar_sum == ScalarSum::kAcrossLanes;
  const int integer_registers = !is_arm ? 28 : &architecture == &kCortexM0 ? 9 : 14;
  return {.name = name,
          .description = description,
          .isa = {.architecture = &architecture,
                  .llvm_cpu = is_arm ? name : "generic-rv32",
                  .llvm_features = features,
                  .halide_target = "arm-32-noos-arm_fp16-no_neon",
                  .board = &board,
                  .later_qemu_cpu = &board == &kVirt ? ",zawrs=false,zfa=false" : "",
                  .vector_bytes = has_helium ? 16 : 0,
                  .vector_registers = has_helium   ? 8
                                      : has_floats ? 32
                                                   : 8,
                  .dots = dots,
                  .converts_f16 = is_arm && has_floats,
                  .has_floats = has_floats,
                  .flushes_denormals = has_helium,
                  .integer_registers = integer_registers},
          .core = WithCaches(kSmallCore, 32, 32)};
}

// Cache sizes are those of the smaller cores that each row is met on.
constexpr std::array kTargets = {
    Target{.name = "x86-64-v2",
           .description = "x86-64 with SSE4.2; it has no FMA, so its bits differ",
           .isa = {.architecture = &kX86_64,
                   .llvm_cpu = "x86-64-v2",
                   .halide_target = "x86-64-linux-sse41",
                   .qemu_cpu = "Nehalem",
                   .vector_bytes = 16,
                   .vector_registers = 16,
                   .dots = kSseDots},
           .core = WithCaches(kX86Core, 24, 256)},
    Target{.name = "x86-64-v3",
           .description = "x86-64 with AVX2 and FMA",
           .isa = {.architecture = &kX86_64,
                   .llvm_cpu = "x86-64-v3",
                   .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c",
                   .qemu_cpu = "max",
                   .vector_bytes = 32,
                   .vector_registers = 16,
                   .dots = kAvxDots,
                   .converts_f16 = true},
           .core = WithCaches(kX86Core, 32, 512)},
    Target{.name = "x86-64-v3-vnni",
           .description = "x86-64 with AVX2, FMA and AVX-VNNI",
           .isa = {.architecture = &kX86_64,
                   .llvm_cpu = "x86-64-v3",
                   .llvm_features = "+avxvnni,+fast-dpwssd",
                   .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c",
                   .vector_bytes = 32,
                   .vector_registers = 16,
                   .dots = kAvxVnniDots,
                   .converts_f16 = true},
           .core = WithCaches(kX86Core, 32, 512)},
    Target{.name = "x86-64-v4",
           .description = "x86-64 with AVX-512 (F, CD, BW, DQ, VL)",
           .isa = {.architecture = &kX86_64,
                   .llvm_cpu = "x86-64-v4",
                   .llvm_features = "-prefer-256-bit",
                   .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c-avx512-avx512_skylake",
                   .vector_bytes = 64,
                   .vector_registers = 32,
                   .dots = kAvxDots,
                   .converts_f16 = true},
           .core = WithCaches(kX86Core, 32, 1024)},
    // Halide knows VNNI only as a part of Zen 4. Our own stage generates the code, without the
    // rest.
    Target{.name = "x86-64-v4-vnni",
           .description = "x86-64 with AVX-512 and VNNI",
           .isa = {.architecture = &kX86_64,
                   .llvm_cpu = "x86-64-v4",
                   .llvm_features = "-prefer-256-bit,+avx512vnni,+fast-dpwssd",
                   .halide_target = "x86-64-linux-sse41-avx-avx2-fma-f16c-avx512-avx512_zen4",
                   .vector_bytes = 64,
                   .vector_registers = 32,
                   .dots = kVnniDots,
                   .converts_f16 = true},
           .core = WithCaches(kX86Core, 32, 1024)},
    // On Arm, Halide converts f16 only if told of arithmetic in it, which we never ask it for.
    Target{.name = "aarch64",
           .description = "Armv8-A with NEON",
           .isa = {.architecture = &kAArch64,
                   .llvm_cpu = "generic",
                   .llvm_features = "+neon",
                   .halide_target = "arm-64-linux-arm_fp16",
                   .qemu_cpu = "cortex-a53",
                   .vector_bytes = 16,
                   .vector_registers = 32,
                   .dots = kNeonDots,
                   .converts_f16 = true},
           .core = WithCaches(kNeonCore, 32, 256)},
    Target{.name = "aarch64-dotprod",
           .description = "Armv8-A with NEON and the int8 dot product",
           .isa = {.architecture = &kAArch64,
                   .llvm_cpu = "generic",
                   .llvm_features = "+neon,+dotprod",
                   .halide_target = "arm-64-linux-arm_fp16-arm_dot_prod",
                   .qemu_cpu = "cortex-a76",
                   .vector_bytes = 16,
                   .vector_registers = 32,
                   .dots = kDotProdDots,
                   .converts_f16 = true},
           .core = WithCaches(kNeonCore, 32, 256)},
    Target{.name = "aarch64-i8mm",
           .description = "Armv8-A with NEON, f16, and the int8 dot and matrix products",
           .isa = {.architecture = &kAArch64,
                   .llvm_cpu = "generic",
                   .llvm_features = "+neon,+dotprod,+i8mm,+fullfp16",
                   .halide_target = "arm-64-linux-arm_fp16-arm_dot_prod",
                   .qemu_cpu = "max,sve=off,sme=off,pauth-impdef=on",
                   .vector_bytes = 16,
                   .vector_registers = 32,
                   .dots = kMatrixDots,
                   .converts_f16 = true},
           .core = WithCaches(kNeonCore, 32, 256)},
    Target{.name = "armv7",
           .description = "32-bit Armv7-A with VFPv4, without vectors",
           .isa = {.architecture = &kArmV7,
                   .llvm_cpu = "generic",
                   .llvm_features = "-neon,-d32,+vfp4d16",
                   .halide_target = "arm-32-linux-arm_fp16-no_neon",
                   .qemu_cpu = "cortex-a7,neon=off",
                   .later_qemu_cpu = ",vfp-d32=off",
                   .vector_bytes = 0,
                   .vector_registers = 32,
                   .dots = kDspDots,
                   .converts_f16 = true},
           .core = WithCaches(kScalarCore, 32, 128)},
    Target{.name = "armv7-neon",
           .description = "32-bit Armv7-A with VFPv4 and NEON, which flushes denormals",
           .isa = {.architecture = &kArmV7,
                   .llvm_cpu = "generic",
                   .llvm_features = "+neon,+vfp4,+fp16",
                   .halide_target = "arm-32-linux-arm_fp16",
                   .qemu_cpu = "cortex-a7",
                   .vector_bytes = 16,
                   .vector_registers = 16,
                   .dots = kNeon32Dots,
                   .converts_f16 = true,
                   .flushes_denormals = true},
           .core = WithCaches(kNeon32Core, 32, 128)},
    Target{.name = "rv64gc",
           .description = "RISC-V without vectors",
           .isa = {.architecture = &kRiscV64,
                   .llvm_cpu = "generic-rv64",
                   .llvm_features = "+m,+a,+f,+d,+c",
                   .halide_target = kHalideRiscV,
                   .qemu_cpu = "rv64",
                   .vector_bytes = 0,
                   .vector_registers = 32,
                   .dots = kLongWordDots,
                   .integer_registers = 28},
           .core = WithCaches(kScalarCore, 32, 256)},
    // The RVV rows work with pairs of registers (LMUL 2), which halves the instructions.
    Target{.name = "rv64gcv",
           .description = "RISC-V with RVV 1.0, VLEN 128 and up",
           .isa = {.architecture = &kRiscV64,
                   .llvm_cpu = "generic-rv64",
                   .llvm_features = "+m,+a,+f,+d,+c,+v,+zvl128b",
                   .halide_target = kHalideRiscV,
                   .qemu_cpu =
                       "rv64,v=true,vlen=128,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
                   .vector_bytes = 32,
                   .vector_registers = 16,
                   .dots = kRvvDots,
                   .min_vlen = 128},
           .core = WithCaches(kRvvCore, 32, 256)},
    Target{.name = "rv64gcv-256",
           .description = "RISC-V with RVV 1.0, VLEN 256 and up",
           .isa = {.architecture = &kRiscV64,
                   .llvm_cpu = "generic-rv64",
                   .llvm_features = "+m,+a,+f,+d,+c,+v,+zvl256b",
                   .halide_target = kHalideRiscV,
                   .qemu_cpu =
                       "rv64,v=true,vlen=256,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
                   .vector_bytes = 64,
                   .vector_registers = 16,
                   .dots = kRvvDots,
                   .min_vlen = 256},
           .core = WithCaches(kRvvCore, 32, 512)},
    Microcontroller("cortex-m0plus", "Cortex-M0+, as in the RP2040", kCortexM0, kMicrobit, "",
                    kPlainDots),
    Microcontroller("cortex-m3", "Cortex-M3", kCortexM3, kAn385, "", kPlainDots),
    Microcontroller("cortex-m4", "Cortex-M4 with its FPU", kCortexMWithFloats, kAn386, "",
                    kDspDots),
    // Many of these have no f64.
    Microcontroller("cortex-m7", "Cortex-M7 with an FPU", kCortexMWithFloats, kAn500, "-fp64",
                    kDspDots),
    Microcontroller("cortex-m33", "Cortex-M33 with DSP and an FPU", kCortexMWithFloats, kAn505, "",
                    kDspDots),
    Microcontroller("cortex-m55", "Cortex-M55 with Helium, which flushes denormals",
                    kCortexMWithFloats, kAn547, "", kHeliumDots),
    Microcontroller("cortex-m85", "Cortex-M85 with Helium, which flushes denormals",
                    kCortexMWithFloats, kAn547, "-pacbti", kHeliumDots),
    Microcontroller("rv32imc", "32-bit RISC-V without an FPU, as in the ESP32-C3", kRiscV32, kVirt,
                    "+m,+c", kPlainDots),
    Microcontroller("rv32imafc", "32-bit RISC-V with f32, as in the ESP32-P4", kRiscV32WithFloats,
                    kVirtWithFloats, "+m,+a,+f,+c", kPlainDots),
};

// `name` is LLVM's for the CPU. `l2_kib` is one core's share on the boards named.
constexpr Target Cpu(std::string_view name, std::string_view instruction_set, int l1_kib,
                     int l2_kib, std::string_view boards) {
  Target cpu = *std::ranges::find(kTargets, instruction_set, &Target::name);
  cpu.name = cpu.core.llvm_tuning = name;
  cpu.description = boards;
  cpu.core = WithCaches(cpu.core, l1_kib, l2_kib);
  return cpu;
}

constexpr Target WithF16(Target cpu) {
  cpu.isa.llvm_features = "+neon,+dotprod,+fullfp16";
  cpu.isa.dots = kHalfDots;
  return cpu;
}

constexpr Target WithZvfh(Target cpu) {
  cpu.isa.llvm_features = "+m,+a,+f,+d,+c,+v,+zvl256b,+zfh,+zvfh";
  cpu.isa.qemu_cpu =
      "rv64,v=true,vlen=256,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,Zfh=true";
  cpu.isa.dots = kZvfhDots;
  return cpu;
}

// One register holds what two do at VLEN 256.
constexpr Target WithZvfhAtVlen512(Target cpu) {
  cpu.isa.llvm_features = "+m,+a,+f,+d,+c,+v,+zvl512b,+zfh,+zvfh";
  cpu.isa.qemu_cpu =
      "rv64,v=true,vlen=512,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true,Zfh=true";
  cpu.isa.dots = kZvfhDots;
  cpu.isa.vector_registers = 31;
  cpu.isa.min_vlen = 512;
  return cpu;
}

constexpr std::array kCpus = {
    Cpu("cortex-a53", "aarch64", 32, 128, "Raspberry Pi 3 and Zero 2 W, i.MX 8M"),
    WithF16(Cpu("cortex-a55", "aarch64-dotprod", 32, 128,
                "RK3566 and RK3568 boards, ODROID-C4, i.MX 93")),
    Cpu("cortex-a72", "aarch64", 32, 256, "Raspberry Pi 4, RK3399 boards"),
    WithF16(Cpu("cortex-a76", "aarch64-dotprod", 64, 512, "Raspberry Pi 5, RK3588 boards")),
    WithF16(Cpu("neoverse-n1", "aarch64-dotprod", 64, 1024, "Ampere Altra, AWS Graviton2")),
    Cpu("cortex-a520", "aarch64-i8mm", 32, 128, "The small cores of Radxa Orion O6"),
    Cpu("cortex-a720", "aarch64-i8mm", 64, 512, "Radxa Orion O6, Orange Pi 6 Plus"),
    Cpu("neoverse-v1", "aarch64-i8mm", 64, 1024, "AWS Graviton3"),
    Cpu("neoverse-v2", "aarch64-i8mm", 64, 1024, "AWS Graviton4, NVIDIA Grace"),
    Cpu("sifive-u74", "rv64gc", 32, 512, "VisionFive 2, Milk-V Mars, HiFive Unmatched"),
    WithZvfh(Cpu("spacemit-x60", "rv64gcv-256", 32, 128,
                 "Banana Pi BPI-F3, Milk-V Jupiter, Orange Pi RV2")),
    WithZvfhAtVlen512(
        Cpu("sifive-x280", "rv64gcv-256", 32, 256, "Tenstorrent Blackhole, PIC64-HPSC")),
};

}  // namespace

size_t LongestComputedChain(const Target& target) {
  return static_cast<size_t>(target.core.lookup_cost * std::max(target.isa.vector_bytes / 4, 4));
}

std::span<const Target> AllTargets() { return kTargets; }

std::span<const Target> AllCpus() { return kCpus; }

const Target* FindTarget(std::string_view name) {
  for (const std::span<const Target> rows : {AllTargets(), AllCpus()}) {
    const auto row = std::ranges::find(rows, name, &Target::name);
    if (row != rows.end()) return &*row;
  }
  return nullptr;
}

const std::string_view kPhoneTarget = "aarch64";

}  // namespace sylvite
