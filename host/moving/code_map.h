/* What one capture tells about code that moves: which code was at an address when a sample was
 * taken. Where the capture does not settle that, the answer says so. */
#ifndef MOVING_CODE_MAP_H
#define MOVING_CODE_MAP_H

#include "capture/packet.h"
#include "moving/method.h"

typedef struct CodeMap CodeMap;

/* The name of a candidate that the capture does not describe. */
#define UNCERTAIN_NAME "[uncertain]"

typedef enum {
    OCCUPANT_PROGRAM, /* whatever the program has at that address: nothing moved there */
    OCCUPANT_METHOD,
    OCCUPANT_SOURCE, /* a window's: the byte whose *load* address in the program is `source` */
    OCCUPANT_UNKNOWN /* UNCERTAIN_NAME */
} OccupantKind;

typedef struct {
    OccupantKind kind;
    guint32 source;
    const Method *method;
} Occupant;

enum {
    CANDIDATE_MAX = 4
};

/* One candidate is certain, unless it is OCCUPANT_UNKNOWN. The names of several are joined with
 * "+", without repeats, and without that of an OCCUPANT_PROGRAM that is no function. */
typedef struct {
    guint count;
    Occupant candidates[CANDIDATE_MAX];
} CodeAnswer;

CodeMap *code_map_new(void);
void code_map_free(CodeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeMap, code_map_free)

/* Packets come in any order. One that is malformed is left out, with packet->malformed set. */
void code_map_add_packet(CodeMap *map, guint32 kind, Packet *packet);
/* For every sample, whatever the filters, epoch 0 too: samples are the clock of lifetimes. */
void code_map_count_samples(CodeMap *map, guint32 epoch, guint64 count);
/* The capture was discarded, and the map goes on with the next: forgets its samples and remap
 * counts, and keeps the code. */
void code_map_restart(CodeMap *map);

/* After the last of the calls above, and before those below; as often as more arrives. */
void code_map_prepare(CodeMap *map);

/* A caller's address is its return address less one. */
CodeAnswer code_map_resolve(const CodeMap *map, guint32 address, guint32 epoch, guint32 windows);
/* Appends texts for the caller to free: full tables, lost events, costly remaps. */
void code_map_warnings(const CodeMap *map, GPtrArray *texts);

#endif
