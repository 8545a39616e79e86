/* Formatted input from a device. */
#include "../internal.h"
#include "scan.h"
#include <stdio.h>

static int get_from_device(void *dev)
{
    return getc(*(int *)dev);
}

REPLACEABLE int fscanf(int dev, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _doscan(get_from_device, &dev, format, arguments);
    va_end(arguments);
    return count;
}

REPLACEABLE int scanf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int count = _doscan(get_from_device, &(int){CONSOLE}, format, arguments);
    va_end(arguments);
    return count;
}
