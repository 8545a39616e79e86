/* Orders the starts of two strings. */
#include <string.h>

int strncmp(const char *left, const char *right, size_t limit)
{
    for (; limit; limit--, left++, right++)
        if (!*left || *left != *right)
            return (unsigned char)*left - (unsigned char)*right;
    return 0;
}
