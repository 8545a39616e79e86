/* Fills a block, a word at a time while it can. */
#include "../internal.h"
#include <string.h>

void *memset(void *block, int byte, size_t size)
{
    char *target = block;

    for (; size >= sizeof(AnyWord); size -= sizeof(AnyWord)) {
        *(AnyWord *)target = (unsigned char)byte * 0x01010101U;
        target += sizeof(AnyWord);
    }
    while (size--)
        *target++ = (char)byte;
    return block;
}
