/* Loaded at 1 MiB, and run 3 GiB higher. The sampler needs nothing here. */
ENTRY(physical_start)
KERNEL_BASE = 0xc0000000;
physical_start = start - KERNEL_BASE;

SECTIONS
{
    . = KERNEL_BASE + 1M;
    .text : AT(ADDR(.text) - KERNEL_BASE) { *(.multiboot) *(.text*) }
    .rodata : { *(.rodata*) }
    .data ALIGN(4K) : { *(.data*) }
    .bss : { *(.bss*) }
}
