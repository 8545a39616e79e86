/* Only their CFI is used. */
    .cfi_sections .debug_frame
    .text

    .globl interrupt_entry
interrupt_entry:
    .cfi_startproc
    .cfi_signal_frame
    .cfi_def_cfa_offset 12
    .cfi_offset %eip, -12
    iret
    .cfi_endproc

/* Its caller's ESP lies at the top of another stack. */
    .globl on_another_stack
on_another_stack:
    .cfi_startproc
    .cfi_escape 0x0f, 3, 0x74, 0, 0x06 /* the CFA is the word at ESP */
    nop
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
