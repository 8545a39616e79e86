/* The first object of an assembly program, which begins at its own _start. */
#include "entry.inc"

        entry   startup1, UNDERSCORED(startupc)

/* Named as in startup.c, so that this file can also take that one's place after startup0. */
        .weak   UNDERSCORED(startupc)
        .type   UNDERSCORED(startupc), @function
UNDERSCORED(startupc):
        .cfi_startproc
        call    clr_bss
        call    init_devio
        jmp     UNDERSCORED(start)
        .cfi_endproc
        .size   UNDERSCORED(startupc), . - UNDERSCORED(startupc)
