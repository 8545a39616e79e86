/* Console output as it arrives: from a serial device, a pipe, or a file that is still growing. */
#ifndef RECORD_SOURCE_H
#define RECORD_SOURCE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef struct Source Source;

/* --baud, for the commands that open a source. */
extern const GOptionEntry source_options[];

/* "-" is standard input. A serial device is made raw, 8N1, until source_close.
 * Until then too, Ctrl-C ends the source instead of the process. Fails with the cause. */
Source *source_open(const char *path);
void source_close(Source *source);

enum {
    SOURCE_ENDED = -1 /* Ctrl-C, or a pipe was closed or a device hung up; a file never ends */
};

/* Returns how many bytes it stored, which is 0 if none came in time. */
ssize_t source_read(Source *source, char *buffer, size_t size, int milliseconds);

/* Copies the source until a capture in it has ended, or it has, or the seconds (0: no limit) are
 * over. Returns false in the last case. */
bool source_record(const char *path, double seconds, FILE *capture);

#endif
