/* Copies a block, a word at a time while it can. */
#include "../internal.h"
#include <string.h>

void *memcpy(void *to, const void *from, size_t size)
{
    char *target = to;
    const char *source = from;

    for (; size >= sizeof(AnyWord); size -= sizeof(AnyWord)) {
        *(AnyWord *)target = *(const AnyWord *)source;
        target += sizeof(AnyWord);
        source += sizeof(AnyWord);
    }
    while (size--)
        *target++ = *source++;
    return to;
}
