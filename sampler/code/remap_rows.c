#include "code/remap_rows.h"

#include "x86/x86.h"

static pcsamp_word *row_words(const struct pcsamp_table *table, pcsamp_word number)
{
    return (pcsamp_word *)table->rows + (number - 1) * table->row_words;
}

static pcsamp_word hash(const struct row *key)
{
    const pcsamp_word golden_ratio = 0x9e3779b1;
    pcsamp_word mixed = ((key->window >> 12) ^ key->window ^ key->size) * golden_ratio;

    return (mixed ^ key->qualifier) * golden_ratio >> (32 - SLOT_BITS);
}

/* A tick may send the table at any point, so the row is counted last. */
static void *add_row(struct pcsamp_table *table, const struct row *key)
{
    pcsamp_word number = table->row_count + 1;
    volatile pcsamp_word *words = row_words(table, number);

    for (pcsamp_word i = 0; i < table->row_words; i++)
        words[i] = 0;
    compiler_barrier();
    *(struct row *)words = (struct row){number, key->window, key->size, key->qualifier};
    compiler_barrier();
    table->row_count = number;
    return (void *)words;
}

void *pcsamp_row_for(struct pcsamp_table *table, struct row_index *index, const struct row *key,
                     pcsamp_word limit)
{
    pcsamp_word slot = hash(key);

    for (; index->slots[slot]; slot = (slot + 1) % (1 << SLOT_BITS)) {
        struct row *row = (struct row *)row_words(table, index->slots[slot]);
        if (row->window == key->window && row->size == key->size &&
            row->qualifier == key->qualifier)
            return row;
    }
    if (table->row_count >= limit)
        return 0;
    index->slots[slot] = (unsigned short)(table->row_count + 1);
    return add_row(table, key);
}

void pcsamp_rows_clear(struct pcsamp_table *table, struct row_index *index)
{
    table->row_count = 0;
    for (volatile unsigned short *slot = index->slots; slot < index->slots + (1 << SLOT_BITS);)
        *slot++ = 0;
}
