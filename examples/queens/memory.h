/* Each worker has three areas, in physical pages of its own. It reaches another worker's areas only
 * through windows, whose page-table entries it writes itself, as Boplog wrote the segment
 * registers of the BBN Butterfly. */
#ifndef MEMORY_H
#define MEMORY_H

enum {
    WORKERS = 16,
    AREA_WORDS = 1024
};

typedef enum {
    HEAP,
    STACK,
    BINDINGS,
    AREA_KINDS
} AreaKind;

typedef enum {
    ONE_SHARED_WINDOW,
    THREE_FOR_EACH_ANCESTOR, /* each is mapped once, and stays */
    ONE_FOR_EACH_WORKER,     /* switched among that worker's three areas */
    SCHEMES
} Scheme;

/*  31      16 15    10 9          0
 * |   tag    | index  | word offset |     The index is into the table of all workers' areas. */
typedef unsigned Reference;

enum {
    NO_REFERENCE = 0
};

Reference reference_to(unsigned worker, AreaKind kind, unsigned offset);

/* Unmaps all windows. */
void memory_start(Scheme scheme);
/* The word, as that worker sees it. The pointer holds until the next call. */
unsigned *follow(unsigned worker, Reference reference);

#endif
