#include "targets/library/cpu_needs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "targets/llvm/codegen.h"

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

std::vector<const Target*> BestFirst(std::vector<const Target*> targets) {
  // Within an architecture, each instruction set holds all of the one before.
  const auto demands = [](const Target* target) {
    return std::bit_cast<std::array<uint32_t, sizeof(CpuNeeds) / 4>>(NeedsOf(*target));
  };
  std::ranges::stable_sort(targets, std::greater(), demands);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  for (size_t i = 1; i < targets.size(); ++i) {
    const Target *a = targets[i - 1], *b = targets[i];
    if (a->arch != b->arch) {
      throw UserError("one library cannot hold both {} and {}: their architectures differ", a->name,
                      b->name);
    }
    if (demands(a) == demands(b)) {
      throw UserError("a library cannot choose between {} and {}: they need the same of a CPU",
                      a->name, b->name);
    }
  }
  return targets;
}

}  // namespace sylvite
