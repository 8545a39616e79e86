/* The end of a program whose assertion failed. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

void _sapc_assert_failed(const char *claim, const char *file, int line)
{
    kprintf("%s:%d: assertion failed: %s\n", file, line, claim);
    abort();
}
