#pragma once

#include <stdint.h>

#include "runtime/arch/hwcap.h"

// A static glibc for this architecture leaves getauxval out, but always has this copy of AT_HWCAP.
extern "C" __attribute__((weak)) uint64_t _dl_hwcap;  // NOLINT: glibc's name.

namespace sylvite::arch {

inline bool Meets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  if (&_dl_hwcap != nullptr) assumed_hwcap = static_cast<uint32_t>(_dl_hwcap);
  return HasAll(ReadHwcap(assumed_hwcap), needs.words[kHwcap]);
}

inline constexpr uint64_t kIeeeMode = 0;
inline uint64_t ReadFloatMode() { return __builtin_arm_get_fpscr(); }
inline void WriteFloatMode(uint64_t mode) { __builtin_arm_set_fpscr(static_cast<uint32_t>(mode)); }

inline void Pause() { __builtin_arm_yield(); }

using Word = uint32_t __attribute__((aligned(1), may_alias));
inline Word Repeat(uint8_t byte) { return byte * 0x01010101U; }

}  // namespace sylvite::arch
