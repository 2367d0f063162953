/* The BBC micro:bit's memory, which QEMU's MPS2 boards have too. For a larger part, link with
   -Wl,--defsym=flash_size=N. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0, LENGTH = DEFINED(flash_size) ? flash_size : 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM
    data_source = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
