/* Finds a byte in a block. */
#include <string.h>

void *memchr(const void *block, int byte, size_t size)
{
    for (const unsigned char *at = block; size; size--, at++)
        if (*at == (unsigned char)byte)
            return (void *)at;
    return NULL;
}
