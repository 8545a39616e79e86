/* The run's account, timed by the TSC: its length, the ticks that never came, what they cost. */
#ifndef PCSAMP_ACCOUNT_H
#define PCSAMP_ACCOUNT_H

#include "capture/image.h"
#include "x86/x86.h"

/* Puts new settings into pcsamp_image.run. */
void pcsamp_account_describe_run(void);
/* Brings the rest of it up to date. Safe in the tick. */
void pcsamp_account_update(void);
void pcsamp_account_reset(void);
/* Which millisecond of sampling this is, from 1. Needs a TSC. */
pcsamp_word pcsamp_account_millisecond(void);

/* With interrupts off: before and after the clock starts, and before it stops. */
void pcsamp_account_starting(void);
void pcsamp_account_started(void);
void pcsamp_account_stopping(void);

/* From the first CPU's first few ticks: the cycles of one that went neither to recording nor to
 * sending, and those of its recording. Shortens the periods, to keep the rate near what was asked.
 * That cannot wait for a better estimate: a rate that changes later would bend the profile. */
void pcsamp_account_learn_cost(pcsamp_word tick, pcsamp_word recording);
void pcsamp_account_forget_cost(void);
/* The first of those two, or 0 before it is known. */
pcsamp_word pcsamp_tick_cycles(void);
/* In the clock's counts. */
unsigned pcsamp_account_shortening(void);

/* The TSC's low word, or 0 without one. */
static inline pcsamp_word pcsamp_now(void)
{
    return pcsamp_image.run.cycle_khz ? (pcsamp_word)read_tsc() : 0;
}

/* Adds the time since then, and returns the present. */
static inline pcsamp_word pcsamp_charge(pcsamp_cycles *total, pcsamp_word then)
{
    pcsamp_word now = pcsamp_now();

    total->high += __builtin_add_overflow(total->low, now - then, &total->low);
    return now;
}

#endif
