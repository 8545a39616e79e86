/* Formats to the console. */
#include "format.h"
#include <stdio.h>

int printf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _fdoprnt(format, arguments, putc, CONSOLE);
    va_end(arguments);
    return count;
}
