#include "account.h"

#include "period.h"
#include "settings.h"
#include "tick_cost.h"

/* The TSC's rate and the sampler's own time are known to about these parts in one, so a smaller
 * loss cannot be told. */
enum {
    RESOLUTION = 2048,
    OWN_RESOLUTION = 16
};

/* A span is the time from an on to the next off. */
static struct {
    int open;
    unsigned long long began;
    pcsamp_word taken_before;
} span;

/* Of the spans that have ended. */
static unsigned long long elapsed_before, scheduled_before;
static pcsamp_word least_recording;

static unsigned long long whole(pcsamp_cycles cycles)
{
    return (unsigned long long)cycles.high << 32 | cycles.low;
}

void pcsamp_account_reset(void)
{
    elapsed_before = scheduled_before = 0;
    least_recording = 0;
    pcsamp_shorten_periods(0);
    pcsamp_forget_tick_cycles();
}

static int has_own_ticks(void)
{
    return pcsamp_settings.clock != PCSAMP_CLOCK_EXTERNAL;
}

static void time_tick_entry(void)
{
    if (pcsamp_image.run.cycle_khz && has_own_ticks())
        pcsamp_time_tick_entry();
}

void pcsamp_account_starting(void)
{
    pcsamp_core.scheduled = 0;
    span.taken_before = pcsamp_ring_taken();
    /* Where it can, this waits for the stop, so that a breakpoint's first tick is a real one. */
    if (pcsamp_settings.stream || pcsamp_settings.cpus > 1)
        time_tick_entry();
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

/* The sum of the span's periods, the one that is still running included. The core's sum wraps, but
 * it stays close to as many mean periods. */
static unsigned long long scheduled_in_span(void)
{
    pcsamp_word taken = pcsamp_ring_taken() - span.taken_before;
    unsigned long long as_if_mean = (taken + 1ULL) * pcsamp_mean_period();

    if (pcsamp_period_is_fixed())
        return as_if_mean;
    return as_if_mean + (unsigned long long)(int)(pcsamp_core.scheduled - (unsigned)as_if_mean);
}

static void close_span(void)
{
    unsigned long long now = read_tsc();

    elapsed_before += now - span.began;
    scheduled_before += scheduled_in_span();
    span.began = now;
    span.taken_before = pcsamp_ring_taken();
    pcsamp_core.scheduled = 0;
}

void pcsamp_account_stopping(void)
{
    if (!span.open)
        return;
    span.open = 0;
    compiler_barrier();
    pcsamp_stop_timing_clock();
    close_span();
}

void pcsamp_account_stopped(void)
{
    time_tick_entry();
    pcsamp_account_update();
}

static unsigned long long own_cycles(void)
{
    const struct pcsamp_cpu_account *account = &pcsamp_image.logs[0].account;

    return whole(account->recording) + whole(account->sending) +
           (unsigned long long)account->taken * pcsamp_tick_cycles();
}

/* In two parts, so that a run of months does not overflow. */
static unsigned long long to_clock_counts(unsigned long long cycles)
{
    pcsamp_word khz = pcsamp_image.run.cycle_khz;
    unsigned long long milliseconds = divide(cycles, khz), rest = cycles - milliseconds * khz;

    return divide(milliseconds * pcsamp_clock_hz + divide(rest * pcsamp_clock_hz, khz), 1000);
}

void pcsamp_account_learn_cost(pcsamp_word recording)
{
    if (!span.open || !pcsamp_clock_hz || pcsamp_period_is_fixed())
        return;
    if (least_recording == 0 || recording < least_recording)
        least_recording = recording;

    pcsamp_word cost = least_recording + pcsamp_tick_cycles();
    if (pcsamp_settings.stream)
        cost += cost / 3; /* about what sending will add */
    close_span();
    pcsamp_shorten_periods((unsigned)to_clock_counts(cost));
}

/* The periods that would fit into the time that no period covered. */
static pcsamp_word count_missed(unsigned long long cycles, unsigned long long scheduled)
{
    /* A random period starts when the tick ends, so the sampler's own time is in none. */
    unsigned long long own = pcsamp_period_is_fixed() ? 0 : own_cycles();
    unsigned long long counts = to_clock_counts(cycles);
    unsigned long long covered = scheduled + to_clock_counts(own);

    if (counts <= covered + counts / RESOLUTION + to_clock_counts(own / OWN_RESOLUTION))
        return 0;
    return (pcsamp_word)divide(counts - covered, pcsamp_core.period);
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
        run->missed =
            count_missed(elapsed, scheduled_before + (span.open ? scheduled_in_span() : 0));
}
