/* What loggers write around a program's lines, and in place of its control characters. */
#ifndef CAPTURE_LOG_TEXT_H
#define CAPTURE_LOG_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* Compiles a pattern for bytes, into `*cache` the first time. */
const GRegex *log_pattern(GRegex **cache, const char *pattern);

/* The lines that the text holds, once ^M, #015, \r and the like are taken for what they show.
 * Not for a capture's lines, in which ^ and \ are digits. */
GStrv log_split_shown_lines(const char *text);
/* The length of the text without a line end that is shown as text. */
gsize log_length_without_line_end(const char *text, gsize length);

/* A hash of the text on both sides of [start, end), without what changes from line to line in a
 * logger's stamp: numbers, ids and padding. */
guint log_hash_surroundings(const char *line, const char *start, const char *end);
/* Whether text at the start of a line is empty or a time, and so not the program's. */
bool log_is_timestamp(const char *start, const char *end);

#endif
