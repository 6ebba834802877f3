ENTRY(start)

MEMORY
{
    flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
    .ARM.exidx : { *(.ARM.exidx*) } > flash
    .data : { *(.data*) } > ram
    .bss (NOLOAD) : { zeroed_start = .; *(.bss*) *(COMMON) . = ALIGN(4); zeroed_end = .; } > ram
    stack_top = ORIGIN(ram) + LENGTH(ram);
}

ASSERT(SIZEOF(.data) == 0, "board.c gives no variable a first value but zero")
