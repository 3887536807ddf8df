/* A small Cortex-M4, at the addresses of QEMU's mps2-an386. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 64K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(Reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > FLASH
  .rodata : { *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  /* The stack comes first, so that an overflow leaves RAM and spoils nothing. */
  .stack (NOLOAD) : { KEEP(*(.stack)) . = ALIGN(8); stack_top = .; } > RAM
  .bss (NOLOAD) : { bss_start = .; *(.bss*) . = ALIGN(4); bss_end = .; } > RAM

  .data : { *(.data*) } > RAM
  ASSERT(SIZEOF(.data) == 0, "start.S does not copy initialised variables to RAM")
}
