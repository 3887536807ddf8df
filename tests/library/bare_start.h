/* The start of a program with no libc. Its RunTests gives 0, or the line that failed. */

#pragma once

#include <stdint.h>

#define EXPECT(condition) \
  if (!(condition)) return __LINE__

enum { kStackWords = 1 << 14 };

/* _start moves to this stack, which is all zeros, so that we can see how deep the calls went. */
uint64_t stack[kStackWords] __attribute__((aligned(16)));
uint64_t* const stack_top = stack + kStackWords;

static inline int DeepestCall(void) {
  enum { kOwnFrames = 512 };
  int unused = 0;
  while (((volatile uint64_t*)stack)[unused] == 0) ++unused;
  return 8 * (kStackWords - unused) - kOwnFrames;
}

/* clang-format off */
__asm__(".text\n.globl _start\n.type _start, %function\n_start:\n"
#if defined(__x86_64__)
        "mov stack_top(%rip), %rsp; call RunTests; mov %eax, %edi; mov $60, %eax; syscall"
#elif defined(__aarch64__)
        "adrp x0, stack_top; ldr x0, [x0, :lo12:stack_top]; mov sp, x0; bl RunTests; mov x8, 93; svc 0"
#elif defined(__arm__)
        "ldr r0, =stack_top; ldr sp, [r0]; bl RunTests; mov r7, #1; svc 0; .ltorg"
#else
        ".option push; .option norelax; lla gp, __global_pointer$; .option pop;"
        "ld sp, stack_top; call RunTests; li a7, 93; ecall"
#endif
);
/* clang-format on */
