/* Fills a field with a string, then with NULs. */
#include <string.h>

char *strncpy(char *to, const char *from, size_t size)
{
    for (size_t index = 0; index < size; index++)
        to[index] = *from ? *from++ : '\0';
    return to;
}
