#pragma once

#include <cpuid.h>
#include <stdint.h>

#include "runtime/arch/cpu_needs.h"

namespace sylvite::arch {

struct Leaf {
  explicit Leaf(uint32_t number, uint32_t part = 0) {
    __get_cpuid_count(number, part, &eax, &ebx, &ecx, &edx);
  }
  uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;  // They stay zero if there is no such leaf.
};

inline uint32_t SavedRegisters(const Leaf& features) {
  if (!HasAll(features.ecx, bit_OSXSAVE)) return 0;  // xgetbv would trap.
  uint32_t low, high;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

inline bool Meets(const CpuNeeds& needs, uint32_t /*assumed_hwcap*/) {
  const Leaf features(1), structured(7), extended(0x80000001);
  return HasAll(features.ecx, needs.words[kCpuid1Ecx]) &&
         HasAll(structured.ebx, needs.words[kCpuid7Ebx]) &&
         HasAll(structured.ecx, needs.words[kCpuid7Ecx]) &&
         HasAll(structured.eax >= 1 ? Leaf(7, 1).eax : 0, needs.words[kCpuid7Sub1Eax]) &&
         HasAll(extended.ecx, needs.words[kCpuid80000001Ecx]) &&
         HasAll(SavedRegisters(features), needs.words[kXcr0]);
}

inline constexpr uint64_t kIeeeMode = 0x1f80;
inline uint64_t ReadFloatMode() { return __builtin_ia32_stmxcsr(); }
inline void WriteFloatMode(uint64_t mode) { __builtin_ia32_ldmxcsr(static_cast<uint32_t>(mode)); }

inline void Pause() { __builtin_ia32_pause(); }

using Word = uint8_t __attribute__((vector_size(16), aligned(1), may_alias));
inline Word Repeat(uint8_t byte) { return Word{} + byte; }

}  // namespace sylvite::arch
