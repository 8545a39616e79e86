/* Reads what PCsamp_histogram prints, and bare address/count pairs. */
#ifndef CAPTURE_HISTOGRAM_H
#define CAPTURE_HISTOGRAM_H

#include "capture/capture.h"

/* Start from all zeros but for `captures` and `listener`. */
typedef struct {
    GPtrArray *captures; /* each histogram is added to these */
    const CaptureListener *listener;
    Capture *open;
    guint prefix_letters; /* a hash of those that the log put before its heading */
    gint64 last_address;  /* or -1 */
} HistogramReader;

/* Ignores a line that is no part of a histogram. */
void histogram_read_line(HistogramReader *reader, const char *line, guint64 line_number);

#endif
