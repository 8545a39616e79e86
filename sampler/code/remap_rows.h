/* Finds the rows of one of pcsamp_image.tables by their key, in constant time. */
#ifndef PCSAMP_REMAP_ROWS_H
#define PCSAMP_REMAP_ROWS_H

#include "format/capture.h"

enum {
    ROW_MAX = PCSAMP_MAPPING_MAX,
    SLOT_BITS = PCSAMP_MAPPING_BITS + 1 /* so that half of the slots stay free */
};

/* How a mapping and a count of remaps both begin. */
struct row {
    pcsamp_word number; /* from 1 */
    pcsamp_word window, size, qualifier;
};

struct row_index {
    unsigned short slots[1 << SLOT_BITS]; /* row numbers, or 0 */
};

/* The row with that key, added with zeros after the key if it is new; null if there are `limit`
 * rows already. For the holder of pcsamp_lock. */
void *pcsamp_row_for(struct pcsamp_table *table, struct row_index *index, const struct row *key,
                     pcsamp_word limit);
void pcsamp_rows_clear(struct pcsamp_table *table, struct row_index *index);

#endif
