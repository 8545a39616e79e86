/* Finds a line of PCsamp_histogram's in a line of a log. */
#ifndef CAPTURE_HISTOGRAM_LINE_H
#define CAPTURE_HISTOGRAM_LINE_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    HISTOGRAM_OTHER, /* the program's own text, or damage */
    HISTOGRAM_HEADING,
    HISTOGRAM_RATE,
    HISTOGRAM_TAKEN,
    HISTOGRAM_KEPT,
    HISTOGRAM_OVERWRITTEN,
    HISTOGRAM_WARNING,
    HISTOGRAM_PAIR,
    HISTOGRAM_CLOCK,
    HISTOGRAM_LATE,
    HISTOGRAM_BUILD,
    HISTOGRAM_END
} HistogramLineKind;

typedef struct {
    HistogramLineKind kind;
    guint64 numbers[2]; /* in the order of the line */
    const char *text;   /* of a warning or a clock: the rest of the line */
    guint surroundings; /* see log_hash_surroundings */
    bool is_alone;      /* nothing but a timestamp is with it */
} HistogramLine;

HistogramLine histogram_line_parse(const char *line);

#endif
