/* What was at an address: one thing, or the candidates where the capture does not settle it. */
#ifndef CODEMAP_ANSWER_H
#define CODEMAP_ANSWER_H

#include "codemap/method.h"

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

/* Leaves out a repeat. In a full answer, the last place goes to OCCUPANT_UNKNOWN. */
void answer_add(CodeAnswer *answer, Occupant occupant);

#endif
