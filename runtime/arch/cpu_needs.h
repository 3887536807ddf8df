#pragma once

#include <stdint.h>

namespace sylvite {

// The words in which CPUs say what they have. Each architecture uses a few of them.
enum CpuWord : uint8_t {
  kCpuid1Ecx,
  kCpuid7Ebx,
  kCpuid7Ecx,
  kCpuid7Sub1Eax,
  kCpuid80000001Ecx,
  kXcr0,         // The x86 registers that the operating system must save.
  kHwcap,        // Linux's AT_HWCAP.
  kIsar1High,    // The upper half of AArch64's ID_AA64ISAR1_EL1.
  kVectorBytes,  // The least VLEN / 8, on RISC-V. This one is a number, and the others are bits.
  kCpuWords,
};

// What code needs of a CPU. Zeros ask nothing.
struct CpuNeeds {
  uint32_t words[kCpuWords];
};

inline bool HasAll(uint64_t bits, uint64_t wanted) { return (bits & wanted) == wanted; }

}  // namespace sylvite
