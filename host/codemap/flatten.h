/* One name for each address, for the formats that have no time in them. */
#ifndef CODEMAP_FLATTEN_H
#define CODEMAP_FLATTEN_H

#include "codemap/generated.h"

typedef struct {
    guint32 start, size;
    char *name;           /* printable, and unique */
    const Method *method; /* whose bytes and lines these are */
} FlatSymbol;

/* Both take an array of Lifetime, which they may reorder, and give one of FlatSymbol, by address.
 *
 * As OProfile's converter does: the method that lived longest keeps its range, as NAME%P with P its
 * share of the time. What sticks out below it is NAME#0, and what sticks out above is NAME#1. */
GArray *flatten_by_lifetime(GArray *lifetimes);
/* Each stretch of memory is named by all that were there, joined with "+". */
GArray *flatten_by_joining(GArray *lifetimes);

#endif
