/* Cuts a string into words, one for each call. */
#include <string.h>

char *strtok(char *text, const char *separators)
{
    static char *rest = NULL;

    if (!text)
        text = rest;
    if (!text)
        return NULL;
    text += strspn(text, separators);
    rest = strpbrk(text, separators);
    if (rest)
        *rest++ = '\0';
    return *text ? text : NULL;
}
