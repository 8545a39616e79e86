#include "unwind/unwind_table.h"

#include "x86/memory.h"
#include "x86/x86.h"

/* Named in data, so that the code is the same whether or not a table is linked in. */
extern const struct pcsamp_unwind_header pcsamp_unwind_table __attribute__((weak));
static const struct pcsamp_unwind_header *const volatile linked_table = &pcsamp_unwind_table;

const struct pcsamp_unwind_rule *pcsamp_unwind_rules;
pcsamp_word pcsamp_unwind_cache[UNWIND_CACHE_ENTRIES];

/* What each entry held before, so that two callers that share one need no search. */
static volatile pcsamp_word displaced[UNWIND_CACHE_ENTRIES];
static const struct pcsamp_unwind_row *rows;
static const struct pcsamp_unwind_block *trusted[PCSAMP_UNWIND_BLOCK_MAX];
static pcsamp_word trusted_count;

static const struct pcsamp_unwind_block *find_block(pcsamp_word address)
{
    pcsamp_word low = 0, high = trusted_count;

    while (low < high) {
        pcsamp_word middle = (low + high) / 2;
        const struct pcsamp_unwind_block *block = trusted[middle];

        if (address < block->start)
            high = middle;
        else if (address - block->start >= block->size)
            low = middle + 1;
        else
            return block;
    }
    return 0;
}

static pcsamp_word find_rule(pcsamp_word address)
{
    const struct pcsamp_unwind_block *block = find_block(address);

    if (!block)
        return PCSAMP_RULE_NONE;

    const struct pcsamp_unwind_row *row = &rows[block->first_row];
    pcsamp_word distance = address - block->start;
    unsigned short offset = distance > 0xffff ? 0xffff : (unsigned short)distance;
    pcsamp_word stride = 1U << (31 - __builtin_clz(block->row_count));

    /* The row is among the first or the last `stride`, a power of two, which then halves evenly. */
    if (row[block->row_count - stride].offset <= offset)
        row += block->row_count - stride;
    for (stride /= 2; stride != 0; stride /= 2) {
        if (row[stride].offset <= offset)
            row += stride;
        OPAQUE(stride);
    }
    return row->rule;
}

IN_REGISTERS pcsamp_word pcsamp_unwind_table_search(pcsamp_word caller)
{
    pcsamp_word index = caller % UNWIND_CACHE_ENTRIES, number = displaced[index] ^ caller;

    if (number >= UNWIND_CACHE_ENTRIES)
        number = find_rule(caller - 1);
    if (number < UNWIND_CACHE_ENTRIES) {
        displaced[index] = pcsamp_unwind_cache[index];
        __atomic_store_n(&pcsamp_unwind_cache[index], caller ^ number, __ATOMIC_RELAXED);
    }
    return number;
}

static int is_mapped(const struct pcsamp_unwind_block *block)
{
    pcsamp_word last = block->start + block->size - 1;

    for (pcsamp_word page = block->start / PAGE_BYTES; page <= last / PAGE_BYTES; page++)
        if (!pcsamp_memory_probe(page * PAGE_BYTES))
            return 0;
    return 1;
}

/* Returns whether the block is stale. Boot code is often unmapped or overwritten by now, which
 * says nothing about the table. */
static int consider(const struct pcsamp_unwind_block *block)
{
    const struct pcsamp_unwind_row *first = &rows[block->first_row];

    if (!is_mapped(block))
        return 0;
    if (block->check != pcsamp_unwind_check((const void *)block->start, first, block->row_count))
        return pcsamp_unwind_finds_callers(first, block->row_count);
    trusted[trusted_count++] = block;
    return 0;
}

unsigned pcsamp_unwind_table_open(const void *table)
{
    const struct pcsamp_unwind_header *header = table ? table : linked_table;
    unsigned stale = 0;

    pcsamp_unwind_rules = 0;
    trusted_count = 0;
    if (!header)
        return 0;
    if (header->magic != PCSAMP_UNWIND_MAGIC || header->block_count > PCSAMP_UNWIND_BLOCK_MAX)
        return 1;

    const struct pcsamp_unwind_block *blocks = (const void *)(header + 1);
    const struct pcsamp_unwind_rule *rules = (const void *)(blocks + header->block_count);
    rows = (const void *)(rules + header->rule_count);
    for (pcsamp_word i = 0; i < header->block_count; i++)
        stale += (unsigned)consider(&blocks[i]);

    /* No word means "empty", so each entry starts with an address that no call returns to. */
    for (pcsamp_word i = 0; i < UNWIND_CACHE_ENTRIES; i++)
        displaced[i] = pcsamp_unwind_cache[i] = (i - UNWIND_CACHE_ENTRIES) ^ PCSAMP_RULE_NONE;
    if (trusted_count)
        pcsamp_unwind_rules = rules;
    return stale;
}
