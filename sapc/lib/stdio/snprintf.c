/* Formats to a buffer of a given size. */
#include "format.h"
#include <stdio.h>

int snprintf(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _sapc_format_to_memory(buffer, size, format, arguments);
    va_end(arguments);
    return count;
}
