/* Loaded at 1 MiB, and run at OFFSET above that. */
ENTRY(start)
SECTIONS
{
    . = OFFSET + 0x100000;
    .text : AT(0x100000) { *(.multiboot) *(.text*) }
    .rodata : { *(.rodata*) }
    .data ALIGN(4096) : { *(.data*) }
    .bss : { *(.bss*) }
    /DISCARD/ : { *(.note*) }
}
