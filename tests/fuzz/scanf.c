/* Any format, on any text, through the SAPC library's scanf engine. A NUL parts the two. */
#include <glib.h>
#include <stdint.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-suspicious-include): the engine is target code, in no host library */
#include "../../sapc/lib/stdio/doscan.c"

enum {
    MOST_ARGUMENTS = 8
};

typedef struct {
    const uint8_t *next, *end;
} Text;

static int get(void *context)
{
    Text *text = context;

    return text->next < text->end ? *text->next++ : END_OF_INPUT;
}

static int scan(Text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int stored = _doscan(get, text, format, arguments);
    va_end(arguments);
    return stored;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end_of_format = memchr(data, '\0', size);

    if (!end_of_format)
        return 0;

    g_autofree char *format = g_strdup((const char *)data);
    Text text = {end_of_format + 1, data + size};
    g_autofree char *target = g_malloc(MAX((size_t)(text.end - text.next) + 1, sizeof(long long)));
    int conversions = 0;

    for (char *at = format; *at; at++)
        if (*at == '%' && ++conversions > MOST_ARGUMENTS)
            *at = '?';

    int stored =
        scan(&text, format, target, target, target, target, target, target, target, target);

    g_assert(stored >= END_OF_INPUT && stored <= conversions);
    return 0;
}
