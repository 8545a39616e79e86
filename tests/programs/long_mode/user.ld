SECTIONS {
    . = 4M;
    .text : { *(.text.start) *(.text*) *(.rodata*) }
    .bss ALIGN(4K) : { *(.bss*) }
    /DISCARD/ : { *(.eh_frame) *(.note*) }
}
