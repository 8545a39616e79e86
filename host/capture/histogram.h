/* Reads what PCsamp_histogram prints, and says what is missing from it. */
#ifndef CAPTURE_HISTOGRAM_H
#define CAPTURE_HISTOGRAM_H

#include "capture/capture.h"

/* An empty histogram, at the end of `captures`. */
Capture *histogram_new(GPtrArray *captures, guint64 line_number);
void histogram_count(Capture *histogram, const CaptureListener *listener, guint32 address,
                     guint64 count);

typedef struct HistogramReader HistogramReader;

/* Each histogram is added to `captures`. */
HistogramReader *histogram_reader_new(GPtrArray *captures, const CaptureListener *listener);
void histogram_reader_free(HistogramReader *reader);

/* Takes any line of the log. Returns whether it lies within a histogram. */
bool histogram_reader_read_line(HistogramReader *reader, const char *line, guint64 line_number);
void histogram_reader_finish(HistogramReader *reader);

#endif
