/* What a profile's weights count. */
#ifndef PROFILE_UNIT_H
#define PROFILE_UNIT_H

#include <stdbool.h>

typedef struct {
    const char *name, *title; /* "samples", "Samples" */
    bool is_exact;            /* nothing is estimated: there are calls, and no intervals */
} Unit;

extern const Unit unit_samples, unit_instructions;

#endif
