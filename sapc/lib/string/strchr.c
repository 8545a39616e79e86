/* Finds the first of a character, which may be the final NUL. */
#include <string.h>

char *strchr(const char *text, int ch)
{
    for (; *text != (char)ch; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}
