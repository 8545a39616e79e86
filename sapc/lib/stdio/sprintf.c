/* Formats to a buffer that is known to be large enough. */
#include "format.h"
#include <stdint.h>
#include <stdio.h>

int sprintf(char *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _sapc_format_to_memory(buffer, SIZE_MAX, format, arguments);
    va_end(arguments);
    return count;
}
