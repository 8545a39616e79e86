/* Formats to a device. */
#include "format.h"
#include <stdio.h>

int fprintf(int dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _fdoprnt(format, arguments, putc, dev);
    va_end(arguments);
    return count;
}
