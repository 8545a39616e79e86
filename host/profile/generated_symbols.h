/* A profile's generated code with one name for each address, for formats that have no time in
 * them. Programs announce such code by the low 32 bits of its address. */
#ifndef PROFILE_GENERATED_SYMBOLS_H
#define PROFILE_GENERATED_SYMBOLS_H

#include "profile/profile.h"

typedef struct {
    guint32 offset, line; /* the offset is from the symbol's start */
    const char *file;     /* the target's own bytes, so not always printable */
} GeneratedLine;

typedef struct {
    guint32 start, size;
    char *name;          /* printable, and unique */
    const guint8 *bytes; /* or NULL */
    GArray *lines;       /* of GeneratedLine, by offset */
} GeneratedSymbol;

/* Of GeneratedSymbol, by address. Where methods shared memory, the one that lived longest names it;
 * or with `join`, all of them do. */
GArray *generated_symbols(const Profile *profile, bool join);

#endif
