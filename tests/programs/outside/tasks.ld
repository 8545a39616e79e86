ENTRY(start)

SECTIONS
{
    . = 0x100000;
    .text : { *(.multiboot) *(.text*) }
    .rodata : { *(.rodata*) }
    .data ALIGN(4096) : { *(.data*) }
    .bss : { *(.bss*) }
}
