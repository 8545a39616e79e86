/* Formatted input from a string. */
#include "scan.h"
#include <stdio.h>

static int get_from_string(void *context)
{
    const char **text = context;

    return **text ? (unsigned char)*(*text)++ : END_OF_INPUT;
}

int sscanf(const char *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _doscan(get_from_string, &text, format, arguments);
    va_end(arguments);
    return count;
}
