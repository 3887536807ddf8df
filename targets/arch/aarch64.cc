#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

const Architecture kAArch64 = {
    .name = "aarch64",
    .emulator = "qemu-aarch64",
    .machines = {"aarch64"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(AArch64),
    .triple = "aarch64-unknown-linux-gnu",
    .baseline_cpu = "generic",
    .baseline_features = "+neon",
    .signs = {{"neon", kHwcap, 1}, {"dotprod", kHwcap, 20}},
    // Android and Fuchsia keep x18 for themselves, and any of this code may meet a Cortex-A53.
    .safety_features = "+reserve-x18,+fix-cortex-a53-835769",
    .protection_flags = {"branch-target-enforcement", "sign-return-address",
                         "guarded-control-stack"},
    .protection_attributes = {{"branch-target-enforcement", ""},
                              {"sign-return-address", "non-leaf"}},
    // With these, the neighbouring terms of an unrolled sum share one load of the left operand.
    .extra_passes = "function(load-store-vectorizer,instcombine<no-verify-fixpoint>)",
    .late_repairs = {SinkSplats, UseMinimumAndMaximum},
    .linker_emulation = "aarch64linux",
    .linker_flags = {"--fix-cortex-a53-843419"},
};

}  // namespace sylvite
