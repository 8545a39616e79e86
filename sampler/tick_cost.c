#include "tick_cost.h"

#include "core.h"
#include "recorder.h"
#include "x86.h"

enum {
    TIMED_TICKS = 8
};

/* The least of several timings: the others include cache misses, or the host of an emulator. */
static struct {
    pcsamp_word nothing, plain_entry, careful_entry, sample_due, rearm;
} least;

static int (*clock_sample_due)(unsigned pc);
static pcsamp_handler *(*clock_rearm)(void);
static unsigned ticks_timed;

static inline pcsamp_word now(void)
{
    return (pcsamp_word)read_tsc();
}

static inline void note_since(pcsamp_word *cycles, pcsamp_word then)
{
    pcsamp_word taken = now() - then;

    if (*cycles == 0 || taken < *cycles)
        *cycles = taken;
}

static pcsamp_handler *do_nothing(void)
{
    return 0;
}

/* Enters the stub as an interrupt would. */
static void time_entry(pcsamp_word *cycles, unsigned char plain)
{
    pcsamp_core.plain = plain;

    pcsamp_word then = now();
    __asm__ volatile("pushfl; pushl %%cs; call pcsamp_irq0" ::: "memory", "cc");
    note_since(cycles, then);
}

/* A clock that does nothing stands in, and the sample is taken back. */
void pcsamp_time_tick_entry(void)
{
    if (least.plain_entry)
        return;

    unsigned left = pcsamp_ring.left, laps = pcsamp_ring.laps, pc = pcsamp_ring.pcs[left - 1];
    unsigned char plain = pcsamp_core.plain;
    int was_held = pcsamp_recorder_hold(1);

    clock_sample_due = pcsamp_core.sample_due;
    clock_rearm = pcsamp_core.rearm;
    pcsamp_core.sample_due = 0;
    pcsamp_core.rearm = do_nothing;
    for (unsigned i = 0; i < TIMED_TICKS; i++) {
        note_since(&least.nothing, now());
        time_entry(&least.plain_entry, 1);
        time_entry(&least.careful_entry, 0);
        pcsamp_ring.left = left;
    }
    pcsamp_ring.laps = laps;
    pcsamp_ring.pcs[left - 1] = pc;
    pcsamp_core.plain = plain;
    pcsamp_core.sample_due = clock_sample_due;
    pcsamp_core.rearm = clock_rearm;
    pcsamp_recorder_hold(was_held);
}

static int timed_sample_due(unsigned pc)
{
    pcsamp_word then = now();
    int due = clock_sample_due(pc);

    if (due)
        note_since(&least.sample_due, then);
    return due;
}

static pcsamp_handler *timed_rearm(void)
{
    pcsamp_word then = now();
    pcsamp_handler *next = clock_rearm();

    if (!next)
        note_since(&least.rearm, then);
    if (++ticks_timed >= TIMED_TICKS)
        pcsamp_stop_timing_clock();
    return next;
}

void pcsamp_time_clock(void)
{
    if (ticks_timed >= TIMED_TICKS)
        return;
    clock_sample_due = pcsamp_core.sample_due;
    clock_rearm = pcsamp_core.rearm;
    compiler_barrier();
    if (clock_sample_due)
        pcsamp_core.sample_due = timed_sample_due;
    compiler_barrier();
    pcsamp_core.rearm = timed_rearm;
}

void pcsamp_stop_timing_clock(void)
{
    if (pcsamp_core.rearm != timed_rearm)
        return;
    pcsamp_core.sample_due = clock_sample_due;
    pcsamp_core.rearm = clock_rearm;
}

static pcsamp_word net(pcsamp_word cycles)
{
    return cycles > least.nothing ? cycles - least.nothing : 0;
}

pcsamp_word pcsamp_tick_cycles(void)
{
    pcsamp_word entry = pcsamp_core.plain ? least.plain_entry : least.careful_entry;

    return net(entry) + net(least.sample_due) + net(least.rearm);
}

void pcsamp_forget_tick_cycles(void)
{
    least.sample_due = least.rearm = 0;
    ticks_timed = 0;
}
