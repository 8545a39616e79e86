#include "qemu/status_line.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "qemu/terminal.h"

#define ERASE_LINE "\r\033[K"
/* Down a line and up again scrolls if it must, so that there is a line below the cursor. */
#define MAKE_ROOM      "\033D\033M"
#define SAVE_AND_DOWN  "\0337\033[B"
#define RESTORE_CURSOR "\0338"

enum {
    ESCAPE = 0x1b,
    TAB_WIDTH = 8,
    USUAL_WIDTH = 80
};

static void follow_sequence_end(StatusLine *status, char final)
{
    bool is_long = status->escape == '[';

    status->escape = 0;
    if (final == (is_long ? 'J' : 'c')) {
        status->is_screen_blank = true;
        status->may_have_text_below = false;
    } else if (strchr(is_long ? "ABEFHdfrsu" : "78M", final)) {
        status->may_have_text_below |= !status->is_screen_blank;
    }
}

static void follow_byte(StatusLine *status, char byte)
{
    if (byte == ESCAPE || (status->escape == ESCAPE && byte == '[')) {
        status->escape = byte;
    } else if (status->escape) {
        if (byte >= (status->escape == '[' ? '@' : '0'))
            follow_sequence_end(status, byte);
    } else if (byte == '\n' || byte == '\r') {
        status->column = 0;
        status->has_text_on_line &= byte == '\r';
    } else if (byte == '\b') {
        status->column -= status->column > 0;
    } else if (byte == '\t' || g_ascii_isprint(byte) || (guchar)byte >= 0xc0) {
        status->column += byte == '\t' ? TAB_WIDTH - status->column % TAB_WIDTH : 1;
        status->has_text_on_line = true;
        status->is_screen_blank = false;
    }
}

void status_line_follow_output(StatusLine *status, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        follow_byte(status, bytes[i]);
}

/* Through a pipe, as to tee, it may come to the terminal too. */
static bool may_share_terminal(void)
{
    struct stat output;

    return isatty(STDOUT_FILENO) || fstat(STDOUT_FILENO, &output) != 0 ||
           S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode);
}

static size_t terminal_width(void)
{
    struct winsize size;

    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void status_line_hide(StatusLine *status)
{
    if (status->is_shown && terminal_is_ours(STDERR_FILENO))
        fputs(status->is_below_cursor ? SAVE_AND_DOWN ERASE_LINE RESTORE_CURSOR : ERASE_LINE,
              stderr);
    status->is_shown = false;
}

void status_line_show(StatusLine *status, const char *text)
{
    size_t width = terminal_width();
    bool is_shared = may_share_terminal();
    /* At the right edge the cursor waits to wrap, which it forgets if it is moved. */
    bool is_at_edge = status->column > 0 && status->column % width == 0;

    status_line_hide(status);
    if (!terminal_is_ours(STDERR_FILENO) || g_strcmp0(g_getenv("TERM"), "dumb") == 0 ||
        (is_shared && (status->may_have_text_below || status->escape || is_at_edge)))
        return;
    status->is_shown = true;
    status->is_below_cursor = is_shared && status->has_text_on_line;
    fprintf(stderr,
            status->is_below_cursor ? MAKE_ROOM SAVE_AND_DOWN ERASE_LINE "%.*s" RESTORE_CURSOR
                                    : "%.*s",
            (int)width - 1, text);
}
