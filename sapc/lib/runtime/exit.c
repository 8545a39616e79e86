/* Ends the program, with a status for the monitor. */
#include "../internal.h"
#include <params.h>
#include <stdlib.h>

enum {
    ABORT_STATUS = 134 /* what a shell shows for SIGABRT */
};

static inline __attribute__((noreturn)) void end_program(int status)
{
    for (;;)
        __asm__ volatile("int $3" : : "a"(status), "d"(TUTOR_EXIT_MAGIC) : "memory");
}

REPLACEABLE int exit(int status)
{
    end_program(status);
}

REPLACEABLE void abort(void)
{
    end_program(ABORT_STATUS);
}
