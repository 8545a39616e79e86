#include "account.h"

#include "clock.h"
#include "settings.h"
#include "tick_cost.h"

/* The TSC's rate is known to about this part in one, so a smaller loss cannot be told. */
enum {
    RESOLUTION = 2048
};

/* A span is the time from an on to the next off. */
static struct {
    int open;
    unsigned long long began;
    pcsamp_word taken_before;
} span;

/* Of the spans that have ended. */
static unsigned long long elapsed_before;
static long long surplus_before;

static unsigned long long whole(pcsamp_cycles cycles)
{
    return (unsigned long long)cycles.high << 32 | cycles.low;
}

void pcsamp_account_reset(void)
{
    elapsed_before = 0;
    surplus_before = 0;
    pcsamp_forget_tick_cycles();
}

static int has_own_ticks(void)
{
    return pcsamp_settings.clock != PCSAMP_CLOCK_EXTERNAL;
}

void pcsamp_account_starting(void)
{
    pcsamp_core.scheduled = 0;
    span.taken_before = pcsamp_ring_taken();
    if (pcsamp_image.run.cycle_khz && has_own_ticks())
        pcsamp_time_tick_entry();
}

void pcsamp_account_started(void)
{
    if (!pcsamp_image.run.cycle_khz)
        return;
    if (has_own_ticks())
        pcsamp_time_clock();
    span.began = read_tsc();
    compiler_barrier();
    span.open = 1;
}

/* In counts of the clock: how much longer this span's periods were than as many mean ones.
 * They include the one that is still running. */
static int surplus_of_span(void)
{
    pcsamp_word taken = pcsamp_ring_taken() - span.taken_before;

    if (pcsamp_period_is_fixed())
        return (int)pcsamp_core.period;
    return (int)(pcsamp_core.scheduled - taken * pcsamp_core.period);
}

void pcsamp_account_stopping(void)
{
    if (!span.open)
        return;
    span.open = 0;
    compiler_barrier();
    pcsamp_stop_timing_clock();
    elapsed_before += read_tsc() - span.began;
    surplus_before += surplus_of_span();
}

/* The periods that would have fitted into the time, less those that ended in a sample. */
static pcsamp_word count_missed(unsigned long long cycles, long long surplus)
{
    const struct pcsamp_run *run = &pcsamp_image.run;
    const struct pcsamp_cpu_account *account = &pcsamp_image.logs[0].account;
    unsigned long long own = whole(account->recording) + whole(account->sending) +
                             (unsigned long long)account->taken * run->tick_cycles;

    /* A random period starts when the tick ends, so the sampler's own time is in none. */
    if (!pcsamp_period_is_fixed())
        cycles = cycles > own ? cycles - own : 0;

    unsigned long long milliseconds = divide(cycles, run->cycle_khz);
    unsigned long long part = cycles - milliseconds * run->cycle_khz;
    unsigned long long counts = divide(
        milliseconds * pcsamp_clock_hz + divide(part * pcsamp_clock_hz, run->cycle_khz), 1000);
    if ((long long)counts <= surplus)
        return 0;

    pcsamp_word due = (pcsamp_word)divide(counts - (unsigned long long)surplus, pcsamp_core.period);
    int missed = (int)(due - account->taken);
    return missed > (int)(due / RESOLUTION) ? (pcsamp_word)missed : 0;
}

void pcsamp_account_update(void)
{
    struct pcsamp_run *run = &pcsamp_image.run;
    unsigned long long elapsed = elapsed_before + (span.open ? read_tsc() - span.began : 0);

    pcsamp_image.logs[0].account.taken = pcsamp_ring_taken();
    run->error = (pcsamp_word)-pcsamp_core.error;
    run->flags &= ~(pcsamp_word)(PCSAMP_RUN_CLOCK_TAKEN | PCSAMP_RUN_FIXED_PERIOD);
    run->flags |= (pcsamp_core.clock_taken ? PCSAMP_RUN_CLOCK_TAKEN : 0U) |
                  (pcsamp_period_is_fixed() ? PCSAMP_RUN_FIXED_PERIOD : 0U);
    run->millihertz = pcsamp_clock_hz
                          ? (pcsamp_word)divide(pcsamp_clock_hz * 1000ULL, pcsamp_core.period)
                          : pcsamp_settings.rate * 1000;
    run->elapsed.low = (pcsamp_word)elapsed;
    run->elapsed.high = (pcsamp_word)(elapsed >> 32);
    run->tick_cycles = has_own_ticks() ? pcsamp_tick_cycles() : 0;

    /* An emulator may share one clock's time out among its CPUs, so with several we cannot say. */
    if (!run->cycle_khz || !pcsamp_clock_hz || run->cpus > 1)
        run->missed = PCSAMP_UNKNOWN;
    else
        run->missed = count_missed(elapsed, surplus_before + (span.open ? surplus_of_span() : 0));
}
