/* Plays a board with RVV 0.7.1, on a CPU that has no vectors: its kernel reports V, and a signal
 * handler answers for the instructions that probe them. Prints the target that `painted` takes.
 * Link it with --wrap=getauxval. */

#define _GNU_SOURCE /* NOLINT: glibc's name. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "painted.h"

unsigned long __wrap_getauxval(unsigned long type) { /* NOLINT: the linker's name. */
  enum { kAtHwcap = 16 };
  return type == kAtHwcap ? 0x20112d : 0; /* IMAFDC and V. */
}

#ifdef __riscv
static void Emulate(int number, siginfo_t* info, void* context) {
  static const uint32_t kReadVtype = 0xc2102073, kReadVlenb = 0xc2202073, kSetLength = 0x7057;
  unsigned long* registers = ((ucontext_t*)context)->uc_mcontext.__gregs;
  uint32_t instruction;
  memcpy(&instruction, info->si_addr, sizeof(instruction));
  const uint32_t destination = instruction >> 7 & 31, operation = instruction & ~(31U << 7);
  if (operation == kReadVtype) {
    registers[destination] = 1UL << 63; /* vill. */
  } else if (operation == kReadVlenb) {
    registers[destination] = 16;
  } else if ((instruction & 0x707f) != kSetLength) {
    _Exit(number);
  }
  registers[REG_PC] += sizeof(instruction);
}
#endif

int main(void) {
#ifdef __riscv
  const struct sigaction action = {.sa_sigaction = Emulate, .sa_flags = SA_SIGINFO};
  sigaction(SIGILL, &action, 0);
#endif
  return printf("%s", painted_target()) < 0;
}
