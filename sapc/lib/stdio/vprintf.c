/* The printf family, for callers that hold a va_list. */
#include "../internal.h"
#include "format.h"
#include <stdint.h>
#include <stdio.h>

REPLACEABLE int vprintf(const char *format, va_list arguments)
{
    return _fdoprnt(format, arguments, putc, CONSOLE);
}

REPLACEABLE int vfprintf(int dev, const char *format, va_list arguments)
{
    return _fdoprnt(format, arguments, putc, dev);
}

REPLACEABLE int vsprintf(char *buffer, const char *format, va_list arguments)
{
    return _sapc_format_to_memory(buffer, SIZE_MAX, format, arguments);
}

REPLACEABLE int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments)
{
    return _sapc_format_to_memory(buffer, size, format, arguments);
}
