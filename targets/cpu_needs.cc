#include "targets/cpu_needs.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "targets/codegen.h"

namespace sylvite {
namespace {

// One way in which a feature, as LLVM spells it, shows.
struct Sign {
  Arch arch;
  std::string_view feature;
  uint32_t CpuNeeds::* word;
  int bit;
};

constexpr Arch kX86 = Arch::kX86_64;

constexpr Sign kSigns[] = {
    {kX86, "sse3", &CpuNeeds::cpuid_1_ecx, 0},
    {kX86, "ssse3", &CpuNeeds::cpuid_1_ecx, 9},
    {kX86, "fma", &CpuNeeds::cpuid_1_ecx, 12},
    {kX86, "cx16", &CpuNeeds::cpuid_1_ecx, 13},
    {kX86, "sse4.1", &CpuNeeds::cpuid_1_ecx, 19},
    {kX86, "sse4.2", &CpuNeeds::cpuid_1_ecx, 20},
    {kX86, "movbe", &CpuNeeds::cpuid_1_ecx, 22},
    {kX86, "popcnt", &CpuNeeds::cpuid_1_ecx, 23},
    {kX86, "avx", &CpuNeeds::cpuid_1_ecx, 28},
    {kX86, "avx", &CpuNeeds::xcr0, 1},
    {kX86, "avx", &CpuNeeds::xcr0, 2},
    {kX86, "f16c", &CpuNeeds::cpuid_1_ecx, 29},
    {kX86, "bmi", &CpuNeeds::cpuid_7_ebx, 3},
    {kX86, "avx2", &CpuNeeds::cpuid_7_ebx, 5},
    {kX86, "bmi2", &CpuNeeds::cpuid_7_ebx, 8},
    {kX86, "avx512f", &CpuNeeds::cpuid_7_ebx, 16},
    {kX86, "avx512f", &CpuNeeds::xcr0, 5},
    {kX86, "avx512f", &CpuNeeds::xcr0, 6},
    {kX86, "avx512f", &CpuNeeds::xcr0, 7},
    {kX86, "avx512dq", &CpuNeeds::cpuid_7_ebx, 17},
    {kX86, "avx512cd", &CpuNeeds::cpuid_7_ebx, 28},
    {kX86, "avx512bw", &CpuNeeds::cpuid_7_ebx, 30},
    {kX86, "avx512vl", &CpuNeeds::cpuid_7_ebx, 31},
    {kX86, "avx512vnni", &CpuNeeds::cpuid_7_ecx, 11},
    {kX86, "sahf", &CpuNeeds::cpuid_80000001_ecx, 0},
    {kX86, "lzcnt", &CpuNeeds::cpuid_80000001_ecx, 5},
    {Arch::kAArch64, "neon", &CpuNeeds::hwcap, 1},
    {Arch::kAArch64, "dotprod", &CpuNeeds::hwcap, 20},
    {Arch::kRiscV64, "v", &CpuNeeds::hwcap, 'V' - 'A'},
};

}  // namespace

CpuNeeds NeedsOf(const Target& target) {
  const std::vector<std::string> features = FeaturesOf(target);
  CpuNeeds needs = {.vector_bytes = static_cast<uint32_t>(target.min_vlen / 8)};
  for (const Sign& sign : kSigns) {
    if (sign.arch == target.arch && std::ranges::count(features, sign.feature) != 0) {
      needs.*sign.word |= 1U << sign.bit;
    }
  }
  return needs;
}

}  // namespace sylvite
