#include "capture/console.h"

#include "support/messages.h"

enum {
    ESCAPE = 0x1b
};

typedef enum {
    IN_TEXT,
    IN_ESCAPE,
    IN_CONTROL_SEQUENCE, /* ESC [ ... */
    IN_TITLE             /* ESC ] ... */
} State;

struct Console {
    ConsoleHandler *handler;
    void *context;
    GString *line;
    gsize raw_length; /* of that line, before cleaning */
    guint64 line_number;
    State state;
};

Console *console_new(ConsoleHandler *handler, void *context)
{
    Console *console = g_new(Console, 1);

    *console = (Console){handler, context, g_string_new(NULL), 0, 1, IN_TEXT};
    return console;
}

void console_free(Console *console)
{
    g_string_free(console->line, TRUE);
    g_free(console);
}

static gsize byte_order_mark_length(const char *text)
{
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        return 3;
    return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0 ? 2 : 0;
}

void console_finish(Console *console)
{
    GString *line = console->line;
    gsize start = byte_order_mark_length(line->str);
    gsize end = line->len;

    while (end > start && g_ascii_isspace(line->str[end - 1]))
        end--;
    line->str[end] = '\0';
    if (end > start)
        console->handler(console->context, line->str + start, end - start, console->line_number);
    g_string_truncate(line, 0);
    console->raw_length = 0;
    console->state = IN_TEXT;
}

static State after_escape_byte(State state, guchar byte)
{
    if (state == IN_TITLE)
        return byte == '\a' ? IN_TEXT : IN_TITLE;
    if (state == IN_CONTROL_SEQUENCE)
        return byte >= '@' ? IN_TEXT : IN_CONTROL_SEQUENCE;
    if (byte == '[')
        return IN_CONTROL_SEQUENCE;
    if (byte == ']')
        return IN_TITLE;
    return byte >= '0' ? IN_TEXT : IN_ESCAPE;
}

static void take_byte(Console *console, guchar byte)
{
    /* All that is read here is ASCII, which UTF-16 only pads with NULs. */
    if (byte == '\0')
        return;
    if (byte == '\n' || byte == '\r') {
        console_finish(console);
        console->line_number += byte == '\n';
    } else if (byte == ESCAPE) {
        console->state = IN_ESCAPE;
    } else if (console->state != IN_TEXT) {
        console->state = after_escape_byte(console->state, byte);
    } else if (byte >= ' ' || byte == '\t') {
        g_string_append_c(console->line, (char)byte);
    }
}

/* How many bytes, in whole words, come before any control character. */
static gsize plain_length(const guchar *bytes, gsize size)
{
    const guint64 each_byte = 0x0101010101010101;
    gsize length = 0;

    for (guint64 word; length + sizeof word <= size; length += sizeof word) {
        memcpy(&word, bytes + length, sizeof word);
        if ((word - ' ' * each_byte) & ~word & (0x80 * each_byte))
            break;
    }
    return length;
}

bool console_feed(Console *console, const void *bytes, gsize size, GError **error)
{
    for (const guchar *next = bytes, *end = next + size; next < end;) {
        gsize room = MIN((gsize)(end - next), CONSOLE_LINE_MAX);
        gsize plain = console->state == IN_TEXT ? plain_length(next, room) : 0;

        console->raw_length += MAX(plain, 1);
        if (console->raw_length > CONSOLE_LINE_MAX) {
            g_set_error(error, PCSAMP_ERROR, 0,
                        "line %" G_GUINT64_FORMAT " is too long: the limit is %d MiB; is this a "
                        "text file?",
                        console->line_number, CONSOLE_LINE_MAX >> 20);
            return false;
        }
        if (plain)
            g_string_append_len(console->line, (const char *)next, (gssize)plain);
        else
            take_byte(console, *next);
        next += MAX(plain, 1);
    }
    return true;
}
