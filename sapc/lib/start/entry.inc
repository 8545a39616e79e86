/* The 16 bytes at 0x100100, where `go 100100` arrives: a new stack, a call, and back to Tutor. */
#define STACK_TOP 0x3ffff0

/* The C name that the label _NAME stands for. i386-as takes the underscore off. */
#ifdef SAPC_AOUT
#define UNDERSCORED(name) name
#else
#define UNDERSCORED(name) _##name
#endif

        .macro  entry label, callee
        /* ld puts this section first, ahead of even the .text.startup of an optimised main. */
        .section .text.unlikely, "ax"
        .cfi_sections .debug_frame
        .type   \label, @function
\label:
        .cfi_startproc
        .cfi_undefined %eip             /* stacks end here */
        movl    $STACK_TOP, %esp
        movl    $0, %ebp
        call    \callee
        int     $3
        .cfi_endproc
        .size   \label, . - \label
        .endm
