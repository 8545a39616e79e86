/* As much of printf as the histogram needs: %s, %u and %08x. */
#include "cpu.h"

#include "platform/output.h"

int printf(const char *format, ...);

struct line {
    char text[128];
    unsigned length;
    int stalled;
};

static void put(struct line *line, char character)
{
    if (character == '\n')
        put(line, '\r');
    line->text[line->length++] = character;
    if (character != '\n' && line->length < sizeof line->text)
        return;
    line->stalled = line->stalled || !pcsamp_write_all(pcsamp_output, line->text, line->length);
    line->length = 0;
}

static void put_number(struct line *line, unsigned number, unsigned base, unsigned width)
{
    if (number >= base || width > 1)
        put_number(line, number / base, base, width ? width - 1 : 0);
    put(line, "0123456789abcdef"[number % base]);
}

int printf(const char *format, ...)
{
    static struct line line;
    __builtin_va_list arguments;

    /* A dead line is waited for at a heading, and not for every address. */
    line.stalled &= format[0] != '#';
    __builtin_va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(&line, *format);
        } else if (*++format == 's') {
            for (const char *text = __builtin_va_arg(arguments, const char *); *text; text++)
                put(&line, *text);
        } else if (*format == 'u') {
            put_number(&line, __builtin_va_arg(arguments, unsigned), 10, 0);
        } else {
            put_number(&line, __builtin_va_arg(arguments, unsigned), 16, 8);
            format += 2;
        }
    }
    __builtin_va_end(arguments);
    return 0;
}
