#include "runtime/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>
#else
// Weak, so that a model links without libc.
extern "C" __attribute__((weak)) unsigned long getauxval(unsigned long type);
#endif

namespace sylvite {
namespace {

bool HasAll(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

#if defined(__x86_64__)
struct Leaf {
  explicit Leaf(uint32_t number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;  // They stay zero if there is no such leaf.
};

uint32_t SavedRegisters(const Leaf& features) {
  if (!HasAll(features.ecx, bit_OSXSAVE)) return 0;  // xgetbv would trap.
  uint32_t low, high;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
#endif

}  // namespace

#if defined(__x86_64__)

bool CpuMeets(const CpuNeeds& needs) {
  const Leaf features(1), structured(7), extended(0x80000001);
  return HasAll(features.ecx, needs.cpuid_1_ecx) && HasAll(structured.ebx, needs.cpuid_7_ebx) &&
         HasAll(structured.ecx, needs.cpuid_7_ecx) &&
         HasAll(extended.ecx, needs.cpuid_80000001_ecx) &&
         HasAll(SavedRegisters(features), needs.xcr0);
}

#else

bool CpuMeets(const CpuNeeds& needs) {
  constexpr unsigned long kAtHwcap = 16;
  if (getauxval != nullptr && !HasAll(getauxval(kAtHwcap), needs.hwcap)) return false;
#if defined(__riscv)
  if (needs.vector_bytes != 0) {
    uint64_t vlenb;
    asm volatile("csrr %0, 0xc22" : "=r"(vlenb));  // Traps without V, so it comes second.
    return vlenb >= needs.vector_bytes;
  }
#endif
  return true;
}

#endif

}  // namespace sylvite
