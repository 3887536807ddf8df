#pragma once

#include <stdint.h>

#include "runtime/arch/hwcap.h"

namespace sylvite::arch {

inline bool Meets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  return HasAll(ReadHwcap(assumed_hwcap), needs.words[kHwcap]);
}

inline constexpr uint64_t kIeeeMode = 0;
inline uint64_t ReadFloatMode() { return __builtin_arm_rsr64("fpcr"); }
inline void WriteFloatMode(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }

inline void Pause() { __builtin_arm_yield(); }

using Word = uint8_t __attribute__((vector_size(16), aligned(1), may_alias));
inline Word Repeat(uint8_t byte) { return Word{} + byte; }

}  // namespace sylvite::arch
