/* What compilers call unasked. A course makefile links neither libgcc nor a C++ library. */
#include "../internal.h"
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* gcc 2 made main call this, so old assembly does. */
REPLACEABLE void __main(void)
{
}

REPLACEABLE void __stack_chk_fail(void)
{
    kprintf("stack smashing detected\n");
    abort();
}

REPLACEABLE void __stack_chk_fail_local(void)
{
    __stack_chk_fail();
}
