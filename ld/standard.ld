/* A self-booting standard C program: the Multiboot entry, the program at 0x100100, and Tutor.
 * The heap follows, and the stack lies at the top of memory. */
OUTPUT_FORMAT("elf32-i386")
ENTRY(tutor_boot)

SECTIONS
{
    . = 0x100000;
    .boot : { KEEP(*(.tutor.boot)) }

    /* Given here, the address holds even if some function asks for more alignment. */
    .text 0x100100 : {
        KEEP(*standard-start.o(.text.entry))
        *(.text .text.*)
        _etext = .;
    }
    .rodata ALIGN(16) : { *(.rodata .rodata.*) }
    .note.gnu.build-id : { *(.note.gnu.build-id) }

    /* pcsamp knows a standard C program by this section's name. It starts a page, because QEMU
     * is very slow to store into one that holds code. */
    .standard_c ALIGN(4096) : {
        __init_array_start = .;
        KEEP(*(.preinit_array))
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
        KEEP(*(.init_array .ctors))
        __init_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
        KEEP(*(.fini_array .dtors))
        __fini_array_end = .;

        __thread_layout = .; /* a struct thread_layout */
        LONG(ADDR(.tdata))
        LONG(SIZEOF(.tdata))
        LONG(SIZEOF(.tbss) && SIZEOF(.tdata) ? ADDR(.tbss) - ADDR(.tdata) + SIZEOF(.tbss)
                                             : SIZEOF(.tdata) + SIZEOF(.tbss))
        LONG(MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)))
    }

    .tdata : { *(.tdata .tdata.*) }
    .tbss : { *(.tbss .tbss.* .tcommon) }
    .data : { *(.data .data.* .got .got.plt) }
    .bss : { *(.bss .bss.* COMMON) }
    _end = .;

    tutor_has_all_memory = 1;
    tutor_load_address = ALIGN(4096);
    tutor_code_start = 0x58000;
    .tutor.text tutor_code_start : AT(tutor_load_address) { *(.tutor.text* .tutor.rodata*) }
    .tutor.data ALIGN(4096) : { *(.tutor.data*) }
    tutor_load_size = . - tutor_code_start;
    .tutor.bss : { *(.tutor.bss*) }
    tutor_end = .;

    .eh_frame 0 (INFO) : { KEEP(*(.eh_frame)) }
    /DISCARD/ : { *(.note.GNU-stack .note.gnu.property .comment) }
}
