#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

const Architecture kArmV7 = {
    .name = "armv7",
    .emulator = "qemu-arm",
    .machines = {"armv7l", "armv8l"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(ARM),
    .triple = "armv7-unknown-linux-gnueabihf",
    // This is what Debian's armhf needs. LLVM would otherwise assume NEON and 32 double registers.
    .baseline_cpu = "generic",
    .baseline_features = "-neon,-d32,+vfp3d16",
    .signs = {{"neon", kHwcap, 12}, {"vfp4d16", kHwcap, 16}},
    .stack_alignment = 8,
    .early_repairs = {UseDspInstructions},
    .late_repairs = {KeepScalarsInOrder},
    .linker_emulation = "armelf_linux_eabi",
};

}  // namespace sylvite
