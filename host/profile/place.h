/* Whose code an address in a sample was. */
#ifndef PROFILE_PLACE_H
#define PROFILE_PLACE_H

#include "codemap/code_map.h"
#include "profile/profile.h"

/* What addresses meant when a sample was taken. */
typedef struct {
    const GPtrArray *modules; /* to search, in order */
    bool is_user;
    const CodeMap *map; /* or NULL */
    guint32 epoch, windows;
} AddressSpace;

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
    Address address, file_address;
    const Module *module;
    union {
        const Section *section;
        const Method *method;
        const char *name; /* of a marker, or the candidates joined with "+" */
    };
} Place;

Address file_address_of(const Module *module, Address address);
Place find_place(Profile *profile, const AddressSpace *space, Address address);

#endif
