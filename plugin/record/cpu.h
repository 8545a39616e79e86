/* All that is kept for one CPU. Only its own thread changes it, unless the lock is held. */
#ifndef PLUGIN_CPU_H
#define PLUGIN_CPU_H

#include "plugin/record/counts.h"
#include "plugin/stacks/stack.h"

enum {
    CHECKED_BLOCKS = 256
};

typedef struct {
    const Block *translated;
    const Page *from;
    Block *block;
    uint32_t remaps;
} CheckedBlock;

typedef struct {
    _Alignas(64) Block *block; /* that is running; NULL before the first */
    uint64_t executed;         /* instructions, before that block */
    uint64_t next_tick;        /* the instruction that is sampled next */
    const Labels *labels;
    struct Core *core; /* the model of --cycles, once it has started; or NULL */
    Counts counts;
    uint64_t time, reading; /* its own clock, and the count or time that it last went by */
    Stack stack;

    /* Blocks whose true address has been looked up since the last remap. */
    uint32_t remaps;
    CheckedBlock checked[CHECKED_BLOCKS];

    /* With --cycles: a block whose run the model has yet to see, and `executed` before it. */
    const Block *untimed;
    uint64_t timed;

    uint64_t turns_on_at; /* the return address of PCsamp_on, or of a call that pauses; or 0 */
    uint64_t random;
    struct pcsamp_outside_cpu account;
    uint64_t accounted;           /* `executed`, when the account was last brought up to date */
    uint64_t chosen_instructions; /* of a sampled recording with --only */
    bool is_halted, is_clock_stopped;
    uint64_t awake_since, halted_since, time_awake;
    /* In instructions. With turns, a halt lasts for the turns forgone, not for the others'. */
    uint64_t halt_forgone, total_at_halt;
    double idle_periods, spin_periods; /* the fraction of one that is left over */
} Cpu;

extern Cpu cpus[PCSAMP_CPU_MAX];
extern unsigned cpu_count;

static inline CountKey key_of_run(const Cpu *cpu, Context *context, unsigned begun)
{
    return (CountKey){cpu->block, context, cpu->stack.task, cpu->labels, begun, false};
}

/* For one that passes no tick. Its count is NULL unless it is counted exactly. */
static inline void count_whole_run(Cpu *cpu, Count *count, unsigned length)
{
    if (count)
        counts_add_again(&cpu->counts, count, cpu->stack.is_entered);
    cpu->executed += length;
    cpu->stack.is_entered = false;
}

#endif
