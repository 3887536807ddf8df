#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

Architecture RiscV32(std::string_view name, std::string_view abi) {
  return {
      .name = name,
      .emulator = "qemu-system-riscv32",
      .emulator_package = "qemu-system-misc",
      .is_microcontroller = true,
      .initialize_llvm = SYLVITE_LLVM_BACK_END(RISCV),
      .triple = "riscv32-unknown-none-elf",
      .abi = abi,
      .late_repairs = {BranchAroundFloats, KeepOrder},
      .linker_emulation = "elf32lriscv",
      // GNU ld 2.40 refuses attributes that name newer extensions.
      .dropped_sections = {".riscv.attributes"},
  };
}

}  // namespace

const Architecture kRiscV32 = RiscV32("rv32imc", "ilp32");
const Architecture kRiscV32WithFloats = RiscV32("rv32imafc", "ilp32f");

}  // namespace sylvite
