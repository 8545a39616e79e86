/* Orders two blocks. */
#include <string.h>

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *first = left, *second = right;

    for (size_t index = 0; index < size; index++)
        if (first[index] != second[index])
            return first[index] - second[index];
    return 0;
}
