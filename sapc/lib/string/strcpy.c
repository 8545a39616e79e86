/* Copies a string. */
#include <string.h>

char *strcpy(char *to, const char *from)
{
    for (size_t index = 0; (to[index] = from[index]); index++)
        continue;
    return to;
}
