#include "runtime/cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>
#else
// Weak, so that a model links without libc.
extern "C" __attribute__((weak)) unsigned long getauxval(unsigned long type);
// A weak reference takes nothing out of a static libc. Static musl always has this copy of
// AT_HWCAP.
extern "C" __attribute__((weak)) unsigned long __hwcap;  // NOLINT(bugprone-reserved-identifier)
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
#else
uint64_t ReadHwcap(uint32_t assumed) {
  constexpr unsigned long kAtHwcap = 16;
  // A direct call could go through the lazy binder, whose stack no figure of ours covers.
  unsigned long (*volatile ask)(unsigned long) = getauxval;
  if (ask != nullptr) return ask(kAtHwcap);
  return &__hwcap != nullptr ? __hwcap : assumed;
}
#endif

#if defined(__riscv)
// Traps without V.
bool HasVectorsOf(uint32_t bytes) {
  // Some kernels report the draft RVV 0.7.1 as V. It has no tail and mask policies, so it sets the
  // top bit of vtype, vill, for `vsetvli t0, zero, e8, m1, ta, ma`.
  int64_t vtype;
  asm volatile(".insn 4, 0x0c0072d7; csrr %0, 0xc21" : "=r"(vtype) : : "t0");
  if (vtype < 0) return false;
  uint64_t vlenb;
  asm volatile("csrr %0, 0xc22" : "=r"(vlenb));
  return vlenb >= bytes;
}
#endif

}  // namespace

#if defined(__x86_64__)

bool CpuMeets(const CpuNeeds& needs, uint32_t /*assumed_hwcap*/) {
  const Leaf features(1), structured(7), extended(0x80000001);
  return HasAll(features.ecx, needs.cpuid_1_ecx) && HasAll(structured.ebx, needs.cpuid_7_ebx) &&
         HasAll(structured.ecx, needs.cpuid_7_ecx) &&
         HasAll(extended.ecx, needs.cpuid_80000001_ecx) &&
         HasAll(SavedRegisters(features), needs.xcr0);
}

#else

bool CpuMeets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  if (!HasAll(ReadHwcap(assumed_hwcap), needs.hwcap)) return false;
#if defined(__riscv)
  if (needs.vector_bytes != 0) return HasVectorsOf(needs.vector_bytes);
#endif
  return true;
}

#endif

}  // namespace sylvite
