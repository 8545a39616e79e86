/* Clears a block. */
#include <string.h>

void bzero(void *block, size_t size)
{
    memset(block, 0, size);
}
