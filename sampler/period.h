/* Turns the rate of pcsamp_settings into the periods that the core draws. */
#ifndef PCSAMP_PERIOD_H
#define PCSAMP_PERIOD_H

#include "core.h"

/* Counts a second, of the clock that was started last; 0 if the kernel brings the samples. */
extern unsigned pcsamp_clock_hz;

/* For a clock that is starting. Returns 0, or PCSAMP_ERROR_RATE. */
int pcsamp_set_period(unsigned clock_hz, unsigned longest);
void pcsamp_set_fixed_period(unsigned clock_hz, unsigned period);

/* A random period starts when the tick ends, so a costly tick lowers the rate. This makes every
 * period shorter by that many counts. It is one amount for the whole run: following the cost as it
 * varies would favour the code that is costly to sample. */
void pcsamp_shorten_periods(unsigned counts);

static inline int pcsamp_period_is_fixed(void)
{
    return pcsamp_core.spread == 1;
}

static inline unsigned pcsamp_mean_period(void)
{
    return pcsamp_core.shortest + pcsamp_core.spread / 2;
}

#endif
