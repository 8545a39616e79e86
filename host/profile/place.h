/* Whose code an address in a sample was. */
#ifndef PROFILE_PLACE_H
#define PROFILE_PLACE_H

#include "profile/profile.h"
#include "profile/tally.h"

typedef struct {
    const RawStack *stack;
    const GPtrArray *modules; /* to search, in order */
    const CodeMap *map;       /* or NULL */
    guint32 windows;          /* the stack's, to begin with */
} Circumstances;

typedef enum {
    PLACE_NOWHERE,
    PLACE_USER_SPACE, /* and in no module */
    PLACE_MODULE,
    PLACE_METHOD,
    PLACE_UNCERTAIN,
    PLACE_MARKER
} PlaceKind;

/* It has no padding, since it serves as a key. What its kind does not use is 0. */
typedef struct {
    PlaceKind kind;
    gboolean is_pc; /* and not a caller */
    guint32 address, file_address;
    const Module *module;
    union {
        const Section *section;
        const Method *method;
        const char *name; /* of a marker, or the candidates joined with "+" */
    };
} Place;

Place find_place(Profile *profile, const Circumstances *circumstances, guint32 address);

#endif
