/* The command line defines LOAD, the load address, and HEIGHT, how far above it the kernel runs. */
ENTRY(physical_start)
physical_start = start - HEIGHT;

SECTIONS
{
    . = HEIGHT + LOAD;
    .text : AT(LOAD) { *(.multiboot) *(.text*) }
    .rodata : { *(.rodata*) }
    .data ALIGN(4K) : { *(.data*) }
    .bss : { *(.bss*) }
}
