#include "plugin/follow_timed.h"

#include "plugin/follow.h"
#include "plugin/record/recording.h"
#include "plugin/record/timing.h"

/* The model saves work on a run whose count it knows beforehand. */
static inline Count *find_running_count(void)
{
    CountKey key = key_of_run(cpus, cpus->stack.top->context, cpus->block->length);

    return cpus->counts.running = is_recording && cpus->block->is_predicted && cpus->core
                                      ? counts_find_next(&cpus->counts, &key)
                                      : NULL;
}

G_GNUC_NO_INLINE static void follow_any_timed_way(Block *to)
{
    cpus->counts.running = NULL;
    follow_and_time(0, to);
    find_running_count();
}

static inline void count_running(Count *count)
{
    count_whole_run(cpus, count, count->key.instructions);
    *qemu_counters[0] = 0;
}

/* Deep frames are made anew for each call, and the host's caches hold the caller's count, where
 * they seldom hold the table of contexts. */
static inline void give_context_after(Count *count, Frame *top)
{
    if (top->kind != FRAME_CALL || top->block != count->key.block->site ||
        top->parent->context != count->key.context) {
        context_of_count(top, 0);
    } else if (top->callee == count->callee) {
        top->context = count->callee_context;
    } else {
        count->callee = top->callee;
        count->callee_context = context_of_count(top, 0);
    }
}

G_GNUC_NO_INLINE static void follow_timed_transfer(Count *count, Block *translated)
{
    Block *to = follow_near_destination(cpus, translated);

    if (!to) {
        follow_any_timed_way(translated);
        return;
    }
    count_running(count);
    follow_move_on(cpus, to, false);
    if (!cpus->stack.top->context)
        give_context_after(count, cpus->stack.top);

    const Block *from = count->key.block;
    Count *next = find_running_count();
    if (block_is_shortcut(from, to))
        count->shortcuts[to->address != from->end] = next;
    timing_add_run(cpus, from, from->length, count, to);
}

static inline Count *shortcut_to(const Count *count, const Block *to)
{
    for (unsigned i = 0; i < 2; i++)
        if (count->shortcuts[i] && count->shortcuts[i]->key.block == to)
            return count->shortcuts[i];
    return NULL;
}

void follow_timed_block(unsigned index G_GNUC_UNUSED, void *block)
{
    Count *count = cpus->counts.running, *next;
    Block *to = block;

    if (G_UNLIKELY(!count ||
                   cpus->block->always_begun + *qemu_counters[0] != count->key.instructions ||
                   cpus->executed + count->key.instructions > cpus->next_tick)) {
        follow_any_timed_way(to);
    } else if (to->triggers || !(next = shortcut_to(count, to))) {
        follow_timed_transfer(count, to);
    } else {
        count_running(count);
        cpus->counts.running = next;
        cpus->block = to;
        timing_add_branch(cpus, count, to);
    }
}
