/* Formats to the console with interrupts off, so that no handler writes in between. */
#include "format.h"
#include <cpu.h>
#include <stdio.h>

int kprintf(const char *format, ...)
{
    unsigned eflags = get_eflags();
    va_list arguments;

    cli();
    va_start(arguments, format);
    int count = _fdoprnt(format, arguments, putc, CONSOLE);
    va_end(arguments);
    set_eflags(eflags);
    return count;
}
