#pragma once

// All that the runtime does differently on each architecture. Each of these headers defines, in
// sylvite::arch:
//   Meets(needs, assumed_hwcap)          what CpuMeets in runtime/cpu.h gives
//   ReadFloatMode(), WriteFloatMode(m)   the floating-point control register
//   kIeeeMode                            its value for IEEE arithmetic that traps on nothing
//   Pause()                              a hint that a thread is spinning, if it has threads
//   Word, Repeat(byte)                   the unit of copies, and one that is full of a byte

// IWYU pragma: begin_exports
#if !defined(__linux__)
#include "runtime/arch/microcontroller.h"
#elif defined(__x86_64__)
#include "runtime/arch/x86_64.h"
#elif defined(__aarch64__)
#include "runtime/arch/aarch64.h"
#elif defined(__arm__)
#include "runtime/arch/armv7.h"
#elif defined(__riscv)
#include "runtime/arch/riscv64.h"
#endif
// IWYU pragma: end_exports
