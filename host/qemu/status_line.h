/* A line on a terminal's standard error that comes and goes beside the program's own output, and
 * leaves no trace in it. */
#ifndef QEMU_STATUS_LINE_H
#define QEMU_STATUS_LINE_H

#include <stdbool.h>
#include <stddef.h>

/* Start from all zeros. */
typedef struct {
    bool is_shown, is_below_cursor;
    /* What the program's output has done to the terminal. */
    bool has_text_on_line, is_screen_blank, may_have_text_below;
    size_t column;
    char escape; /* ESC or '[' within a sequence, else 0 */
} StatusLine;

/* Shows nothing where it could spoil the program's output. */
void status_line_show(StatusLine *status, const char *text);
/* Call it before anything else is written, and tell afterwards what that was. */
void status_line_hide(StatusLine *status);
void status_line_follow_output(StatusLine *status, const char *bytes, size_t size);

#endif
