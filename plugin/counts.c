#include "plugin/counts.h"

enum {
    FIRST_CAPACITY = 1 << 10
};

static bool is_count_of(const Count *count, const Context *context, const Block *block,
                        unsigned instructions)
{
    return count->context == context && count->block == block &&
           count->instructions == instructions;
}

static Count **place_of(const Counts *counts, const Context *context, const Block *block,
                        unsigned instructions)
{
    for (size_t i = hash_pair((uintptr_t)context, (uintptr_t)block);; i++) {
        Count **place = &counts->table[i & (counts->capacity - 1)];

        if (!*place || is_count_of(*place, context, block, instructions))
            return place;
    }
}

static void grow(Counts *counts)
{
    g_free(counts->table);
    counts->capacity = MAX(2 * counts->capacity, FIRST_CAPACITY);
    counts->table = g_new0(Count *, counts->capacity);
    for (Count *count = counts->newest; count; count = count->older)
        *place_of(counts, count->context, count->block, count->instructions) = count;
}

G_GNUC_NO_INLINE static Count *add_count(Counts *counts, const Count *draft)
{
    HOLD_LOCK();
    Count *count = g_memdup2(draft, sizeof *draft);

    if (2 * ++counts->size > counts->capacity)
        grow(counts);
    count->older = counts->newest;
    counts->newest = count;
    *place_of(counts, count->context, count->block, count->instructions) = count;
    return count;
}

void counts_add(Counts *counts, unsigned cpu, Context *context, Block *block, unsigned instructions,
                bool is_call)
{
    Count *count = block->latest_count;

    /* Only the first CPU uses the block's own cache, lest CPUs fight over it. */
    if (cpu != 0 || !count || count->context != context || count->instructions != instructions) {
        count = counts->table ? *place_of(counts, context, block, instructions) : NULL;
        if (!count)
            count = add_count(counts, &(Count){.context = context,
                                               .block = block,
                                               .instructions = (uint16_t)instructions});
        if (cpu == 0)
            block->latest_count = count;
    }
    count->runs++;
    count->calls += is_call;
}

uint64_t counts_send(Counts *counts, const Span *span)
{
    uint64_t instructions = 0;

    for (Count *count = counts->newest; count; count = count->older) {
        uint64_t calls = __atomic_load_n(&count->calls, __ATOMIC_RELAXED) - count->calls_sent;
        uint64_t runs = __atomic_load_n(&count->runs, __ATOMIC_RELAXED) - count->runs_sent;

        if (runs == 0)
            continue;
        output_count(span, count->context, count->block, count->instructions, runs, calls);
        count->runs_sent += runs;
        count->calls_sent += calls;
        instructions += runs * count->instructions;
    }
    return instructions;
}
