/* Finds one string in another. */
#include <string.h>

char *strstr(const char *text, const char *part)
{
    for (;; text++) {
        size_t same = 0;

        while (part[same] && text[same] == part[same])
            same++;
        if (!part[same])
            return (char *)text;
        if (!text[same])
            return NULL;
    }
}
