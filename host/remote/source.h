/* Console output as it arrives: from a serial device, a pipe, or a file that is still growing. */
#ifndef REMOTE_SOURCE_H
#define REMOTE_SOURCE_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct Source Source;

/* --baud, for the commands that open a source. */
extern const GOptionEntry source_options[];

/* "-" is standard input. A serial device is made raw, 8N1, until source_close.
 * Fails with the cause. */
Source *source_open(const char *path);
void source_close(Source *source);

enum {
    SOURCE_ENDED = -1 /* the pipe was closed or the device hung up; a file never ends */
};

/* Returns how many bytes it stored, which is 0 if none came in time or a signal did. */
ssize_t source_read(Source *source, char *buffer, size_t size, int milliseconds);

#endif
