/* Start-up code runs where it is loaded, and all else in the top 2 GiB. */
ENTRY(start32)
HEIGHT = 0xffffffff80000000;
SECTIONS {
    . = 1M;
    .start : { *(.multiboot) *(.start) }
    .start_data ALIGN(4K) : { *(.start_data) }
    . = ALIGN(4K) + HEIGHT;
    .text : AT(ADDR(.text) - HEIGHT) { *(.text*) }
    .rodata : { *(.rodata*) }
    .data ALIGN(4K) : { *(.data*) }
    .bss : { *(.bss*) }
    /DISCARD/ : { *(.eh_frame) *(.note*) }
}
