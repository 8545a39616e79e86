/* The second object of a C program: from startup0 to main. */
#include "../internal.h"

#ifdef SAPC_AOUT
#define _startupc startupc
#endif

typedef void Constructor(void);

/* From ld's own script. Weak, for a program that brings another. */
extern Constructor *const __init_array_start[] __attribute__((weak));
extern Constructor *const __init_array_end[] __attribute__((weak));

int main(int argc, char **argv);
void _startupc(void);

void _startupc(void)
{
    char *no_arguments[] = {0};

    clr_bss();
    init_devio();
    for (Constructor *const *next = __init_array_start; next < __init_array_end; next++)
        (*next)();
    main(0, no_arguments);
}
