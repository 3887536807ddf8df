/* The board's script names the memories CODE_FLASH, WEIGHT_FLASH and RAM, and includes this. */

ENTRY(_start)

SECTIONS {
  /* The first pattern that matches a section wins, so this comes before .rodata.*. */
  .weights : { *(.rodata.sylvite_weights) } > WEIGHT_FLASH

  .text : { *(.text .text.*) } > CODE_FLASH
  /* In a static program, the library's tables of pointers are constant too. */
  .rodata (READONLY) : {
    *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.* .got .got.plt)
  } > CODE_FLASH

  /* The stack is lowest, so that it cannot grow into other data. */
  .stack (NOLOAD) : { *(.stack) . = ALIGN(16); stack_top = .; } > RAM
  .bss (NOLOAD) : { bss_start = .; *(.sbss .sbss.* .bss .bss.*) bss_end = .; } > RAM

  .data : { *(.data .data.* .sdata .sdata.*) } > RAM
  ASSERT(SIZEOF(.data) == 0, "the start code copies no initialised data")
}
