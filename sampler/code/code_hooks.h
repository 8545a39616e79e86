/* Joins generated code and remaps to the recorder. A program links only the half that it calls. */
#ifndef PCSAMP_CODE_HOOKS_H
#define PCSAMP_CODE_HOOKS_H

#include "format/capture.h"

/* Each half fills in its own members. */
struct pcsamp_moving {
    volatile pcsamp_word epoch;
    void (*reset_code)(void);

    pcsamp_word (*windows_under)(const struct pcsamp_record *record, const pcsamp_word *callers);
    void (*reset_remaps)(void);
};

extern struct pcsamp_moving pcsamp_moving;

/* Has each sample stamped from now on. Call it without the lock. */
void pcsamp_moving_begin(void);

/* Their places in pcsamp_image.tables. */
enum {
    TABLE_CODE_STATUS,
    TABLE_REMAP_STATUS,
    TABLE_MAPPINGS,
    TABLE_REMAPS
};

/* Has the rows sent with every account. The size is that of one row, in bytes. */
void pcsamp_table_open(unsigned place, pcsamp_word kind, void *rows, pcsamp_word size,
                       pcsamp_word row_count);

/* Addresses from first to last, or none if first is the greater. */
struct range {
    pcsamp_word first, last;
};

static inline int ranges_meet(struct range one, struct range other)
{
    return one.first <= other.last && other.first <= one.last && one.first <= one.last &&
           other.first <= other.last;
}

static inline struct range range_around(struct range one, struct range other)
{
    return (struct range){one.first < other.first ? one.first : other.first,
                          one.last > other.last ? one.last : other.last};
}

/* The size is not 0. A range ends at the top of memory at the latest. */
static inline struct range range_of(pcsamp_word start, pcsamp_word size)
{
    return (struct range){start, size - 1 > ~start ? ~0U : start + size - 1};
}

/* No word holds the size of all memory, so that is given one byte short. */
static inline pcsamp_word range_size(struct range range)
{
    return range.last - range.first == ~0U ? ~0U : range.last - range.first + 1;
}

#endif
