#pragma once

#include <stdint.h>

#include "runtime/arch/hwcap.h"

namespace sylvite::arch {

// Traps without V.
inline bool HasVectorsOf(uint32_t bytes) {
  // Some kernels report the draft RVV 0.7.1 as V. It has no tail and mask policies, so it sets the
  // top bit of vtype, vill, for `vsetvli t0, zero, e8, m1, ta, ma`.
  int64_t vtype;
  asm volatile(".insn 4, 0x0c0072d7; csrr %0, 0xc21" : "=r"(vtype) : : "t0");
  if (vtype < 0) return false;
  uint64_t vlenb;
  asm volatile("csrr %0, 0xc22" : "=r"(vlenb));
  return vlenb >= bytes;
}

inline bool Meets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  if (!HasAll(ReadHwcap(assumed_hwcap), needs.words[kHwcap])) return false;
  return needs.words[kVectorBytes] == 0 || HasVectorsOf(needs.words[kVectorBytes]);
}

inline constexpr uint64_t kIeeeMode = 0;
inline uint64_t ReadFloatMode() {
  uint64_t mode;
  asm volatile("frcsr %0" : "=r"(mode) : : "memory");
  return mode;
}
inline void WriteFloatMode(uint64_t mode) { asm volatile("fscsr %0" : : "r"(mode) : "memory"); }

inline void Pause() {}

// Most cores trap or crawl on a misaligned access, so only aligned words are used.
using Word = uint64_t __attribute__((may_alias));
inline Word Repeat(uint8_t byte) { return byte * 0x0101010101010101ULL; }

}  // namespace sylvite::arch
