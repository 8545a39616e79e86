/* loader.elf: Tutor, the sampler and their own copy of the library. It arrives above the program's
 * memory and runs below it, so the program has all of 1 to 4 MiB. */
OUTPUT_FORMAT("elf32-i386")
ENTRY(tutor_boot)

SECTIONS
{
    . = 0x400000;
    .boot : { KEEP(*(.boot)) }

    tutor_load_address = ALIGN(4096);
    tutor_code_start = 0x58000;
    .text tutor_code_start : AT(tutor_load_address) { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data ALIGN(4096) : { *(.data .data.*) }
    tutor_load_size = . - tutor_code_start;
    .bss : { *(.bss .bss.* COMMON) }
    tutor_end = .;

    /DISCARD/ : { *(.note.* .comment .eh_frame) }
}

ASSERT(tutor_end <= 0x9f000, "the loader runs into the BIOS's data")
