#pragma once

// Cortex-M and 32-bit RISC-V, with no operating system. Neither can be asked what it has without
// privileges, and an instruction that it lacks is a fault.

#include <stdint.h>

#include "runtime/arch/cpu_needs.h"

namespace sylvite::arch {

inline bool Meets(const CpuNeeds& /*needs*/, uint32_t /*assumed_hwcap*/) { return true; }

inline constexpr uint64_t kIeeeMode = 0;

#if defined(__ARM_FP)
// The same register holds the state of Helium's loops, which must stay.
inline constexpr uint32_t kModeBits = 0x07c00000;
inline uint64_t ReadFloatMode() { return __builtin_arm_get_fpscr() & kModeBits; }
inline void WriteFloatMode(uint64_t mode) {
  __builtin_arm_set_fpscr((__builtin_arm_get_fpscr() & ~kModeBits) | static_cast<uint32_t>(mode));
}
#elif defined(__riscv_flen)
inline uint64_t ReadFloatMode() {
  uint32_t mode;
  asm volatile("frcsr %0" : "=r"(mode) : : "memory");
  return mode;
}
inline void WriteFloatMode(uint64_t mode) {
  asm volatile("fscsr %0" : : "r"(static_cast<uint32_t>(mode)) : "memory");
}
#else
inline uint64_t ReadFloatMode() { return kIeeeMode; }
inline void WriteFloatMode(uint64_t /*mode*/) {}
#endif

// Some of these cores trap on a misaligned access.
using Word = uint32_t __attribute__((may_alias));

inline Word Repeat(uint8_t byte) { return byte * 0x01010101U; }

}  // namespace sylvite::arch
