/* As much of printf as the histogram needs: %u and %08x, in a short line. */
#include "cpu.h"

#include "output.h"

enum {
    LINE_BYTES = 128,
    LONGEST_NUMBER = 10
};

int printf(const char *format, ...);

static char *put_number(char *end, unsigned number, unsigned base, unsigned width)
{
    if (number >= base || width > 1)
        end = put_number(end, number / base, base, width ? width - 1 : 0);
    *end = "0123456789abcdef"[number % base];
    return end + 1;
}

int printf(const char *format, ...)
{
    static int stalled; /* so that a dead line is waited for once, not for every address */
    char line[LINE_BYTES], *end = line;
    __builtin_va_list arguments;

    __builtin_va_start(arguments, format);
    for (; *format && end < line + LINE_BYTES - LONGEST_NUMBER; format++) {
        if (*format == '\n')
            *end++ = '\r';
        if (*format != '%') {
            *end++ = *format;
        } else if (*++format == 'u') {
            end = put_number(end, __builtin_va_arg(arguments, unsigned), 10, 0);
        } else {
            end = put_number(end, __builtin_va_arg(arguments, unsigned), 16, 8);
            format += 2;
        }
    }
    __builtin_va_end(arguments);

    unsigned length = (unsigned)(end - line);
    if (!stalled || line[0] == '#')
        stalled = !pcsamp_write_all(pcsamp_output, line, length);
    return (int)length;
}
