#pragma once

#include <stdint.h>

namespace sylvite {

// What code needs of a CPU, in the terms in which each architecture answers. Zeros ask nothing.
struct CpuNeeds {
  uint32_t cpuid_1_ecx;
  uint32_t cpuid_7_ebx;
  uint32_t cpuid_7_ecx;
  uint32_t cpuid_80000001_ecx;
  uint32_t xcr0;          // The x86 registers that the operating system must save.
  uint32_t hwcap;         // Linux's AT_HWCAP, on AArch64 and RISC-V.
  uint32_t vector_bytes;  // The least VLEN / 8, on RISC-V.
};

// Never traps under Linux. A program with no libc cannot ask for AT_HWCAP, and takes it to be
// `assumed_hwcap`.
bool CpuMeets(const CpuNeeds& needs, uint32_t assumed_hwcap = 0);

}  // namespace sylvite
