/* The first object of a C program. */
#include "entry.inc"

        .weak   _start
        entry   _start, UNDERSCORED(startupc)
