/* QEMU's virt board. The first megabyte of RAM holds its device tree. */
MEMORY {
  CODE_FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 64M
  WEIGHT_FLASH (r) : ORIGIN = 0x04000000, LENGTH = 64M
  RAM (rw) : ORIGIN = 0x40100000, LENGTH = 1M
}

INCLUDE firmware.ld
