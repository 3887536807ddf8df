#pragma once

// What code may use of a CPU: its architecture, and the instruction set within that.

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/dot.h"
#include "runtime/arch/cpu_needs.h"

namespace llvm {
class Function;
}

namespace sylvite {

struct Isa;

// A rewrite of a kernel's LLVM IR, which changes no result.
using Repair = void (*)(llvm::Function& kernel, const Isa& isa);

// A bit by which a CPU shows that it has a feature, as LLVM spells that.
struct FeatureSign {
  std::string_view feature;
  CpuWord word;
  int bit;
};

// Whose rules a library follows, unless it is a microcontroller's.
enum class System : uint8_t { kLinux, kAndroid };

// Each is defined by a file in targets/arch.
struct Architecture {
  std::string_view name;  // As //toolchains spells it.
  std::string_view emulator;
  std::string_view emulator_package = "qemu-user";  // Debian's.
  // A microcontroller has no operating system, threads or position-independent code, and little
  // memory.
  bool is_microcontroller = false;
  // What `uname -m` prints on a board, with "-32" after it for a 32-bit system on a 64-bit kernel.
  std::vector<std::string_view> machines;

  void (*initialize_llvm)();
  std::string_view triple;
  std::string_view abi;
  std::string_view module_assembly;   // What each object starts with.
  std::string_view android_assembly;  // What those with exported functions add on Android.
  // What every CPU has, for the code that runs before the CPU is checked. A microcontroller is not.
  std::string_view baseline_cpu;
  std::string_view baseline_features;
  std::vector<FeatureSign> signs;

  // What all code needs, whatever its instruction set: features, module flags and attributes of
  // functions. A linker marks a program's branches as protected only if every object has the flags.
  std::string_view safety_features;
  std::vector<std::string_view> protection_flags;
  std::vector<std::pair<std::string_view, std::string_view>> protection_attributes;

  // What a call pushes, which LLVM does not count in the callee's frame.
  int return_address_bytes = 0;
  int stack_alignment = 16;
  // Whether a kernel's stack slots are aligned to its vectors, and not just as the stack is.
  bool aligns_slots_to_vectors = false;
  // Whether Halide would make vectors whose length the CPU decides, which we steer it away from.
  bool has_scalable_vectors = false;

  // In order: the repairs of Halide's bitcode, passes to add to LLVM's, and the repairs after
  // those.
  std::vector<Repair> early_repairs;
  std::string extra_passes;
  std::vector<Repair> late_repairs;

  std::string_view linker_emulation;
  std::vector<std::string> linker_flags;  // For laying out a program or a shared library.
  std::vector<std::string_view> dropped_sections;
  // A section for weights that 32-bit offsets cannot reach, if linkers and code know of one.
  std::string_view far_weights_section;
};

// A board that QEMU emulates, on which a microcontroller's code is run.
struct EmulatedBoard {
  struct Memory {
    uint32_t start, bytes;
  };

  std::string_view qemu_options;  // With spaces between.
  uint32_t boot_address;
  Memory flash, ram;
};

struct Isa {
  const Architecture* architecture;
  std::string_view llvm_cpu;
  std::string_view llvm_features;
  std::string_view halide_target;
  // QEMU's -cpu for a machine that just suffices, or empty if QEMU cannot emulate one.
  std::string_view qemu_cpu;
  const EmulatedBoard* board = nullptr;  // For a microcontroller, in place of that.
  // What to add to either's -cpu from QEMU 8.1 on, which turns more features on by default.
  std::string_view later_qemu_cpu;

  // The vectors that schedules work with, and how many of them fit in registers. Without a vector
  // unit, `vector_bytes` is 0 and the registers are the scalar floating-point ones.
  int vector_bytes;
  int vector_registers;
  // Its multiply-adds: the one for f32; those for integers, with the best first; and any for f16.
  std::span<const Dot> dots;
  // Where the CPU decides the length of its vector registers, the least that the code is right for,
  // in bits. Otherwise 0.
  int min_vlen = 0;
  // Whether it has instructions between f16 and f32. `halide_target` must then say so too.
  bool converts_f16 = false;
  bool has_floats = true;  // If not, each operation on them is a call.
  // Whether its vectors take denormal floats for zeros, so that their bits may differ.
  bool flushes_denormals = false;
  // Those that a kernel of scalar integers can use, for its sums and its addresses.
  int integer_registers = 14;

  const Dot& float_dot() const { return dots.front(); }
  // Null unless it has arithmetic in f16.
  const Dot* half_dot() const { return dots.back().sum == DType::kF16 ? &dots.back() : nullptr; }
};

}  // namespace sylvite
