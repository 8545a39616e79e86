/* The clocks, and the choice among them. */
#ifndef PCSAMP_CLOCK_H
#define PCSAMP_CLOCK_H

#include "period.h"

/* Both are called with interrupts off. `start` returns 0 or an error; it calls pcsamp_set_period,
 * takes a vector, and sets `sample_due` and `rearm` in pcsamp_core. */
struct pcsamp_clock {
    int (*start)(void);
    void (*stop)(void);
};

extern const struct pcsamp_clock pcsamp_rtc_clock, pcsamp_hpet_nmi_clock, pcsamp_pit_nmi_clock,
    pcsamp_rtc_nmi_clock;

/* Tries the clocks that pcsamp_settings allows, and puts the first that ticks there.
 * Returns 0, or the most telling error. */
int pcsamp_choose_clock(void);
/* Gets ready for the clock that pcsamp_settings names; the next two act on that one. */
void pcsamp_set_clock(void);
int pcsamp_clock_start(void);
void pcsamp_clock_stop(void);

#endif
