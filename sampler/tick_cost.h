/* Measures what a tick costs outside the recorder, without adding to that cost. */
#ifndef PCSAMP_TICK_COST_H
#define PCSAMP_TICK_COST_H

#include "format/capture.h"

/* These need a TSC, and interrupts off. The first is for when no clock runs, and the second for
 * when one has just started. */
void pcsamp_time_tick_entry(void);
void pcsamp_time_clock(void);
/* The timing ends by itself after a few ticks; this ends it now. */
void pcsamp_stop_timing_clock(void);

/* Of one tick, in cycles. */
pcsamp_word pcsamp_tick_cycles(void);
void pcsamp_forget_tick_cycles(void);

#endif
