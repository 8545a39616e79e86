/* Logs that wrap each line of the console in JSON, as docker, journald and asciinema do. */
#ifndef SUPPORT_JSON_LINE_H
#define SUPPORT_JSON_LINE_H

#include <glib.h>

/* The console's bytes that the line holds, or NULL if it is no such line. */
GString *json_line_text(const char *line, gsize length);

#endif
