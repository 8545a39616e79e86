/* Finds the capture's lines among a log's, and checks them. */
#ifndef CAPTURE_LINE_H
#define CAPTURE_LINE_H

#include "capture/packet.h"

typedef struct {
    guint32 version, tag, sequence, piece;
    guint32 check;
    Packet body;
} CaptureLine;

/* The first marker of a version that can be read, or NULL. */
const char *capture_find_marker(const char *text);

/* The text starts at the marker, and may go on after the line. Returns the line's length, or 0 if
 * it is damaged. */
gsize capture_line_parse(const char *text, gsize length, CaptureLine *line);

#endif
