/* How many characters at the start of a string are outside a set. */
#include <string.h>

size_t strcspn(const char *text, const char *rejected)
{
    size_t length = 0;

    while (!strchr(rejected, text[length]))
        length++;
    return length;
}
