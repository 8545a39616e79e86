/* The clocks, and the choice among them. The PIT on IRQ0 is the core's. */
#ifndef PCSAMP_CLOCK_H
#define PCSAMP_CLOCK_H

#include "core.h"

extern const struct pcsamp_clock pcsamp_rtc_clock, pcsamp_hpet_nmi_clock, pcsamp_pit_nmi_clock,
    pcsamp_rtc_nmi_clock, pcsamp_external_clock;

/* Tries the clocks that pcsamp_settings allows, and puts the first that ticks there.
 * Returns 0, or the most telling error. */
int pcsamp_choose_clock(void);
/* Gives the core the clock that pcsamp_settings names. */
void pcsamp_set_clock(void);
/* What can be told without starting it: 0 or an error. */
int pcsamp_check_clock(void);

#endif
