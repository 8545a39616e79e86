/* Any format, with any numbers, through the SAPC library's printf engine. */
#include <glib.h>
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-suspicious-include): the engine is target code, in no host library */
#include "../../sapc/lib/stdio/decimal.c"
#include "../../sapc/lib/stdio/field.c"
#include "../../sapc/lib/stdio/format.c"
#include "../../sapc/lib/stdio/format_float.c"
/* NOLINTEND(bugprone-suspicious-include) */

#define FOUR(value) value, value, value, value

enum {
    MOST_ARGUMENTS = 4,
    ENOUGH_OUTPUT = 4096
};

static jmp_buf enough;

static void discard(Sink *sink, char ch)
{
    (void)ch;
    if (sink->count > ENOUGH_OUTPUT)
        longjmp(enough, 1);
}

static void print(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!setjmp(enough))
        _sapc_format(&(Sink){discard, 0}, format, arguments);
    va_end(arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A 64-bit host passes integers, doubles and long doubles apart, so one call suits any format. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct {
        uintptr_t word;
        double real;
    } value;

    if (size < sizeof value)
        return 0;
    memcpy(&value, data, sizeof value);

    g_autofree char *format = g_strndup((const char *)data + sizeof value, size - sizeof value);
    int arguments = 0;

    for (char *at = format; *at; at++) {
        if (*at == 's')
            value.word = (uintptr_t) "text";
        if (strchr("%*", *at) && ++arguments > MOST_ARGUMENTS)
            *at = '?';
    }
    print(format, FOUR(value.word), FOUR(value.real), FOUR((long double)value.real));
    return 0;
}
