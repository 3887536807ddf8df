#pragma once

#include <stdint.h>

#include "runtime/arch/hwcap.h"

namespace sylvite::arch {

inline bool Meets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  if (!HasAll(ReadHwcap(assumed_hwcap), needs.words[kHwcap])) return false;
  // Static musl keeps no AT_HWCAP2, so this asks the CPU. Each feature is four bits, and not zero.
  const uint64_t fields = uint64_t{needs.words[kIsar1High]} << 32;
  if (fields == 0) return true;
  const uint64_t has = __builtin_arm_rsr64("ID_AA64ISAR1_EL1");
  return HasAll(has | has >> 1 | has >> 2 | has >> 3, fields);
}

inline constexpr uint64_t kIeeeMode = 0;
inline uint64_t ReadFloatMode() { return __builtin_arm_rsr64("fpcr"); }
inline void WriteFloatMode(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }

inline void Pause() { __builtin_arm_yield(); }

using Word = uint8_t __attribute__((vector_size(16), aligned(1), may_alias));
inline Word Repeat(uint8_t byte) { return Word{} + byte; }

}  // namespace sylvite::arch
