/* Ranges of addresses laid one over another in time order. Finds the one that was on top of an
 * address at any epoch, in logarithmic time. */
#ifndef CODEMAP_LAYERS_H
#define CODEMAP_LAYERS_H

#include "codemap/method.h"

typedef struct {
    guint32 epoch;
    guint32 first, last;
    guint32 affirmed; /* events that were lost after this epoch put it in doubt */
    Method *method;   /* NULL where code was taken away */
} Layer;

typedef struct Layers Layers;

/* Takes over an array of Layer, by epoch. */
Layers *layers_new(GArray *array);
void layers_free(Layers *layers);

/* NULL if none had covered the address by then. */
const Layer *layers_top(Layers *layers, guint32 address, guint32 epoch);

#endif
