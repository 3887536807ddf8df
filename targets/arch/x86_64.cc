#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

const Architecture kX86_64 = {
    .name = "x86_64",
    .emulator = "qemu-x86_64",
    .machines = {"x86_64"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(X86),
    .triple = "x86_64-unknown-linux-gnu",
    .baseline_cpu = "x86-64",
    .signs = {{"sse3", kCpuid1Ecx, 0},
              {"ssse3", kCpuid1Ecx, 9},
              {"fma", kCpuid1Ecx, 12},
              {"cx16", kCpuid1Ecx, 13},
              {"sse4.1", kCpuid1Ecx, 19},
              {"sse4.2", kCpuid1Ecx, 20},
              {"movbe", kCpuid1Ecx, 22},
              {"popcnt", kCpuid1Ecx, 23},
              {"avx", kCpuid1Ecx, 28},
              {"avx", kXcr0, 1},
              {"avx", kXcr0, 2},
              {"f16c", kCpuid1Ecx, 29},
              {"bmi", kCpuid7Ebx, 3},
              {"avx2", kCpuid7Ebx, 5},
              {"bmi2", kCpuid7Ebx, 8},
              {"avx512f", kCpuid7Ebx, 16},
              {"avx512f", kXcr0, 5},
              {"avx512f", kXcr0, 6},
              {"avx512f", kXcr0, 7},
              {"avx512dq", kCpuid7Ebx, 17},
              {"avx512cd", kCpuid7Ebx, 28},
              {"avx512bw", kCpuid7Ebx, 30},
              {"avx512vl", kCpuid7Ebx, 31},
              {"avx512vnni", kCpuid7Ecx, 11},
              {"sahf", kCpuid80000001Ecx, 0},
              {"lzcnt", kCpuid80000001Ecx, 5}},
    .protection_flags = {"cf-protection-branch", "cf-protection-return"},
    .return_address_bytes = 8,
    .aligns_slots_to_vectors = true,
    .late_repairs = {SplitWideChoices},
    .linker_emulation = "elf_x86_64",
    .far_weights_section = ".lrodata.sylvite_weights",
};

}  // namespace sylvite
