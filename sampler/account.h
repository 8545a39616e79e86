/* The run's account, timed by the TSC: its length, the ticks that never came, the sampler's cost.
 */
#ifndef PCSAMP_ACCOUNT_H
#define PCSAMP_ACCOUNT_H

#include "recorder.h"
#include "x86.h"

/* The TSC's rate, or 0 if there is none. Takes about 5 ms, and only reads the PIT. */
pcsamp_word pcsamp_measure_cycle_khz(void);

void pcsamp_account_reset(void);
/* With interrupts off: before and after the clock starts, and before and after it stops. */
void pcsamp_account_starting(void);
void pcsamp_account_started(void);
void pcsamp_account_stopping(void);
void pcsamp_account_stopped(void);
/* In the first CPU's first few ticks: keeps the rate near what was asked, despite their cost.
 * It cannot wait for a better estimate, since a rate that changes later would bend the profile. */
void pcsamp_account_learn_cost(pcsamp_word recording);
/* Brings pcsamp_image.run up to date. Safe in the tick. */
void pcsamp_account_update(void);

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
