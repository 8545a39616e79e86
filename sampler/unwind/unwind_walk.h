/* A walk's state, and the only ways in which it may read the stack. */
#ifndef PCSAMP_UNWIND_WALK_H
#define PCSAMP_UNWIND_WALK_H

#include "format/capture.h"
#include "x86/x86.h"

struct walk {
    pcsamp_word caller, esp, ebp; /* the frame to be unwound */
    pcsamp_word first, last;      /* words at these addresses and between them can be read */
    pcsamp_word *next, *end;      /* for callers */
    const pcsamp_word *scratch;
    unsigned short flags;
    unsigned char scratch_count;
};

/* The addresses of the first and last words that any walk may read. */
extern pcsamp_word pcsamp_walk_lowest, pcsamp_walk_highest;

/* With a null `high`, only the page tables say what can be read. */
void pcsamp_walk_set_bounds(const void *low, const void *high);

/* Trusts the address's page if it can be read, and marks the walk if not.
 * Its arguments come in registers, to spare the interrupted stack. */
__attribute__((regparm(2))) int pcsamp_walk_reach_page(struct walk *walk, pcsamp_word address);

static inline pcsamp_word word_at(pcsamp_word address)
{
    return *(const volatile pcsamp_word *)address;
}

/* Ends the walk. */
static inline int stop(struct walk *walk, unsigned short flag)
{
    walk->flags |= flag;
    return 0;
}

static inline void trust_page(struct walk *walk, pcsamp_word address)
{
    pcsamp_word first = address / PAGE_BYTES * PAGE_BYTES, last = first + PAGE_BYTES - 4;

    if (first != walk->last + 4 || first == 0)
        walk->first = first > pcsamp_walk_lowest ? first : pcsamp_walk_lowest;
    walk->last = last < pcsamp_walk_highest ? last : pcsamp_walk_highest;
}

/* Whether the word can be read. If not, the walk is marked. */
static inline int reach(struct walk *walk, pcsamp_word address)
{
    return (address >= walk->first && address <= walk->last) ||
           pcsamp_walk_reach_page(walk, address);
}

static inline int load(struct walk *walk, pcsamp_word address, pcsamp_word *value)
{
    if (address % 4)
        return stop(walk, PCSAMP_SAMPLE_CORRUPT);
    if (!reach(walk, address))
        return 0;
    *value = word_at(address);
    return 1;
}

#endif
