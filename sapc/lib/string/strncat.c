/* Appends the start of a string. */
#include <string.h>

char *strncat(char *to, const char *from, size_t limit)
{
    char *end = to + strlen(to);

    while (limit-- && *from)
        *end++ = *from++;
    *end = '\0';
    return to;
}
