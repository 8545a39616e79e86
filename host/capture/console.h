/* Splits text into lines, and undoes what terminals and editors do to it: CR, CRLF or LF line ends,
 * colour codes and other escapes, a byte order mark, UTF-16 and trailing spaces. */
#ifndef CAPTURE_CONSOLE_H
#define CAPTURE_CONSOLE_H

#include <glib.h>
#include <stdbool.h>

enum {
    CONSOLE_LINE_MAX = 16 << 20 /* bytes */
};

/* The line has a NUL after it and no control character but tabs. Blank lines are not passed on. */
typedef void ConsoleHandler(void *context, const char *line, gsize length, guint64 line_number);

typedef struct Console Console;

Console *console_new(ConsoleHandler *handler, void *context);
void console_free(Console *console);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Console, console_free)

bool console_feed(Console *console, const void *bytes, gsize size, GError **error);
/* Passes on a last line that has no line end. */
void console_finish(Console *console);

#endif
