// Starts QEMU's virt board in machine mode, calls Main, and turns the board off.

#define UART 0x10000000
#define FINISHER 0x100000

  .text
  .globl _start
_start:
  lla t0, trap
  csrw mtvec, t0
  li t0, (1 << 13) | (1 << 9)  // Turns on the floating-point and vector units.
  csrs mstatus, t0

  lla sp, stack_top
  lla t0, bss_start
  lla t1, bss_end
1:
  sb zero, (t0)
  addi t0, t0, 1
  bltu t0, t1, 1b

  call Main
  li a0, 0x5555  // QEMU exits with 0.
  j finish

  .balign 4
trap:
  li a0, 0x13333  // QEMU exits with 1.
finish:
  li t0, FINISHER
  sw a0, (t0)
  j finish

  .globl PutCharacter
PutCharacter:
  li t0, UART
  sb a0, (t0)
  ret
