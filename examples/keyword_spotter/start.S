// The start-up code of a Cortex-M4. It speaks to a debugger, or to QEMU, by semihosting.

  .syntax unified
  .thumb

  .section .vectors, "a"
  .word stack_top, Reset, Fail, Fail  // The last two handle an NMI and a hard fault.

  .text
  .global Reset, Print

  .thumb_func
Reset:
  ldr r0, =0xE000ED88  // CPACR, in which these bits turn the FPU on.
  ldr r1, =0xF << 20
  str r1, [r0]
  dsb
  isb

  ldr r0, =bss_start
  ldr r1, =bss_end
  movs r2, #0
1:
  cmp r0, r1
  itt lo
  strlo r2, [r0], #4
  blo 1b

  bl Main
  ldr r1, =0x20026  // The program has finished.
  cbz r0, 2f
  .thumb_func
Fail:
  ldr r1, =0x20023  // It has met an error.
2:
  movs r0, #0x18  // SYS_EXIT
  bkpt 0xAB

  .thumb_func
Print:
  mov r1, r0
  movs r0, #4  // SYS_WRITE0
  bkpt 0xAB
  bx lr
