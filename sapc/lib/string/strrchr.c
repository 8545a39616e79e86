/* Finds the last of a character. */
#include <string.h>

char *strrchr(const char *text, int ch)
{
    const char *last = NULL;

    do {
        if (*text == (char)ch)
            last = text;
    } while (*text++);
    return (char *)last;
}
