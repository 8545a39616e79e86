/* Reads the lines that a program's own sampler prints: an address in hexadecimal, then a count.
 * Nothing marks them, so where 0x is missing it takes the program's code to tell them from other
 * lines of numbers. */
#ifndef CAPTURE_PAIRS_H
#define CAPTURE_PAIRS_H

#include "capture/capture.h"
#include "support/address.h"

typedef struct {
    bool (*is_code)(void *context, Address address); /* NULL if the program is not known */
    void *context;
} CodeTest;

typedef struct PairReader PairReader;

/* The pairs of a log make one bare histogram, which is added to `captures`. */
PairReader *pair_reader_new(GPtrArray *captures, const CaptureListener *listener,
                            const CodeTest *code);
void pair_reader_free(PairReader *reader);

void pair_reader_read_line(PairReader *reader, const char *line, guint64 line_number);
void pair_reader_finish(PairReader *reader);
/* Names a line that was almost a pair, or gives NULL. */
const char *pair_reader_complaint(const PairReader *reader);

#endif
