/* Plays a capture's loads and unloads in order, to find what each of them left where. */
#ifndef CODEMAP_REPLAY_H
#define CODEMAP_REPLAY_H

#include "codemap/layers.h"

/* Something that the capture says about one range at one epoch. */
typedef struct {
    guint32 epoch;
    enum {
        STEP_EVENT,   /* a load, or with size 0 an unload */
        STEP_LATEST,  /* the same from a status, which a later one can widen */
        STEP_SUMMARY, /* a piece that was left, or with no method an empty range */
    } kind;
    guint32 start, size;
    Method *method; /* NULL for a load of which nothing more is known */
} Step;

/* A run of events that did not arrive. */
typedef struct {
    guint32 first, last;
} Gap;

/* Sorts the steps, and sets their methods' `whole_until` and `live_until`. Appends to `gaps`; the
 * last gap is all that may have come after the steps. */
Layers *replay_steps(GArray *steps, GArray *gaps);

/* Stands in a layer for a load of which nothing is known. */
extern Method unknown_method;

#endif
