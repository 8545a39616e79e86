/* The lines of source files, each file read once. */
#ifndef PROGRAM_SOURCE_TEXT_H
#define PROGRAM_SOURCE_TEXT_H

#include <glib.h>

/* Printable, with tabs expanded and no line end; NULL if there is no such file or line.
 * A file that has moved is also looked for beside the program, whose path may be NULL. */
const char *source_text(const char *program_path, const char *file, guint line);

#endif
