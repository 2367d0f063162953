/* QEMU's `virt` board has only RAM. The first 4 MB stand for flash. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x80400000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.srodata*) . = ALIGN(4); } > FLASH
    .data : { *(.data*) *(.sdata*) . = ALIGN(4); } > RAM
    .bss : { *(.sbss*) *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > RAM
    /DISCARD/ : { *(.eh_frame*) }
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
