/* Copies a block that may overlap its destination. */
#include <stdint.h>
#include <string.h>

void *memmove(void *to, const void *from, size_t size)
{
    char *target = to;
    const char *source = from;

    if ((uintptr_t)target < (uintptr_t)source)
        while (size--)
            *target++ = *source++;
    else
        while (size--)
            target[size] = source[size];
    return to;
}
