#include "plugin/record/counts.h"

#include "plugin/record/estimates.h"

enum {
    FIRST_CAPACITY = 1 << 10,
    FEWEST_SWEPT = 1 << 17,
    FIRST_RUNS_TIMED = 64,
    FIRST_RUNS_TIMED_IN_SPAN = 4
};

static bool are_of_one_stack(const CountKey *a, const CountKey *b)
{
    return a->block == b->block && a->context == b->context && a->task == b->task &&
           a->labels == b->labels;
}

static Count **place_of(const Counts *counts, const CountKey *key)
{
    for (size_t i = hash_pair((uintptr_t)key->context + (uintptr_t)key->task,
                              (uintptr_t)key->block + (uintptr_t)key->labels);
         ; i++) {
        Count **place = &counts->table[i & (counts->capacity - 1)];

        if (!*place || (are_of_one_stack(&(*place)->key, key) &&
                        (*place)->key.instructions == key->instructions &&
                        (*place)->key.has_faulted == key->has_faulted))
            return place;
    }
}

/* The rows move, so their links go. */
static void make_table(Counts *counts, size_t capacity)
{
    counts->capacity = capacity;
    counts->latest = counts->running = NULL;
    counts->rows = g_renew(Count, counts->rows, capacity / 2);
    g_free(counts->table);
    counts->table = g_new0(Count *, capacity);
    for (Count *row = counts->rows; row < counts->rows + counts->size; row++) {
        row->next[0] = row->next[1] = row->shortcuts[0] = row->shortcuts[1] = NULL;
        *place_of(counts, &row->key) = row;
    }
}

G_GNUC_NO_INLINE static Count *add_row(Counts *counts, const CountKey *key)
{
    HOLD_LOCK();

    if (2 * counts->size == counts->capacity)
        make_table(counts, MAX(2 * counts->capacity, FIRST_CAPACITY));

    Count *count = *place_of(counts, key) = &counts->rows[counts->size++];
    *count = (Count){.key = *key, .timed_until = FIRST_RUNS_TIMED};
    return count;
}

void counts_add_again(Counts *counts, Count *count, bool is_call)
{
    count->runs++;
    if (is_call)
        count->calls++;
    counts->latest = count;
}

G_ALWAYS_INLINE inline Count *counts_find_next(const Counts *counts, const CountKey *key)
{
    Count *count = counts->latest ? counts->latest->next[0] : NULL;

    if (count && (count->key.block != key->block || count->key.context != key->context))
        count = counts->latest->next[1];
    return count && are_of_one_stack(&count->key, key) ? count : NULL;
}

void counts_add(Counts *counts, const CountKey *key, bool is_call)
{
    Count *count = counts->table ? *place_of(counts, key) : NULL;

    if (!count)
        count = add_row(counts, key);
    if (counts->latest && key->instructions == key->block->length && !key->has_faulted &&
        counts->latest->next[0] != count) {
        counts->latest->next[1] = counts->latest->next[0];
        counts->latest->next[0] = count;
    }
    counts_add_again(counts, count, is_call);
}

uint64_t counts_send(Counts *counts, const Span *span)
{
    uint64_t instructions = 0;

    for (Count *count = counts->rows; count < counts->rows + counts->size; count++) {
        const CountKey *key = &count->key;
        uint64_t calls = __atomic_load_n(&count->calls, __ATOMIC_RELAXED) - count->calls_sent;
        uint64_t runs = __atomic_load_n(&count->runs, __ATOMIC_RELAXED) - count->runs_sent;
        g_autofree Estimates *estimates = g_steal_pointer(&count->estimates);

        if (runs == 0 || !is_chosen(key->context, key->block))
            continue;

        struct pcsamp_count row =
            output_count(span, key->task, key->labels, key->context, key->block, key->instructions,
                         key->has_faulted, runs, calls);
        if (estimates)
            estimates_send(estimates, row, key->block, key->context);
        count->is_stale = false;
        count->runs_sent += runs;
        count->timed_until = MAX(count->timed_until, count->runs_sent + FIRST_RUNS_TIMED_IN_SPAN);
        count->calls_sent += calls;
        instructions += runs * key->instructions;
    }
    return instructions;
}

void counts_forget(Counts *counts)
{
    g_free(counts->rows);
    g_free(counts->table);
    *counts = (Counts){0};
}

bool counts_need_sweep(const Counts *counts)
{
    return counts->size >= MAX(FEWEST_SWEPT, counts->kept * 3 / 2);
}

void counts_sweep(Counts *counts)
{
    counts->kept = 0;
    for (Count *count = counts->rows; count < counts->rows + counts->size; count++) {
        if (!count->is_stale) {
            count->is_stale = true;
            counts->rows[counts->kept++] = *count;
        }
    }
    counts->size = counts->kept;
    make_table(counts, counts->capacity);
}
