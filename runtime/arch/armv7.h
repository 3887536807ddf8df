#pragma once

#include <stdint.h>

#include "runtime/arch/hwcap.h"

namespace sylvite::arch {

inline bool Meets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  return HasAll(ReadHwcap(assumed_hwcap), needs.words[kHwcap]);
}

inline constexpr uint64_t kIeeeMode = 0;
inline uint64_t ReadFloatMode() { return __builtin_arm_get_fpscr(); }
inline void WriteFloatMode(uint64_t mode) { __builtin_arm_set_fpscr(static_cast<uint32_t>(mode)); }

inline void Pause() { __builtin_arm_yield(); }

using Word = uint32_t __attribute__((aligned(1), may_alias));
inline Word Repeat(uint8_t byte) { return byte * 0x01010101U; }

}  // namespace sylvite::arch
