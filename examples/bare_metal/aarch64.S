// Starts QEMU's virt board at EL1, calls Main, and turns the board off.

#define UART 0x09000000
#define PSCI_SYSTEM_OFF 0x84000008

// Blocks of the page tables, whose kinds are the bytes of MAIR_EL1.
#define DEVICE 0x401
#define MEMORY 0x705
#define READ_ONLY 0x80

  .text
  .globl _start
_start:
  mov x0, #(3 << 20)  // Turns on floating point and NEON.
  msr cpacr_el1, x0

  // With the MMU off, all memory is device memory, which refuses unaligned vectors.
  mov x0, #0xff00
  msr mair_el1, x0
  ldr x0, =0x803521  // 2 GB of addresses, 4 kB pages, cached tables.
  msr tcr_el1, x0
  ldr x0, =gigabytes
  msr ttbr0_el1, x0
  isb
  ldr x0, =0x30d01805  // The MMU and both caches.
  msr sctlr_el1, x0
  isb

  ldr x0, =stack_top
  mov sp, x0
  ldr x0, =bss_start
  ldr x1, =bss_end
1:
  strb wzr, [x0], #1
  cmp x0, x1
  b.lo 1b

  bl Main
  ldr x0, =PSCI_SYSTEM_OFF
  hvc #0

  .globl PutCharacter
PutCharacter:
  mov x1, #UART
  strb w0, [x1]
  ret

// Each address maps to itself: 128 MB of flash, devices up to 1 GB, and then RAM.
  .section .rodata
  .balign 4096
first_gigabyte:
  .set block, 0
  .rept 64
  .quad (block << 21) | MEMORY | READ_ONLY
  .set block, block + 1
  .endr
  .rept 448
  .quad (block << 21) | DEVICE
  .set block, block + 1
  .endr
gigabytes:
  .quad first_gigabyte + 3
  .quad (1 << 30) | MEMORY
