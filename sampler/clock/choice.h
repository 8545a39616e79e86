/* Choosing a clock that ticks on this machine, and starting it. Interrupts are off; `eflags` is how
 * the program had them, and they may be put back so for a moment. */
#ifndef PCSAMP_CHOICE_H
#define PCSAMP_CHOICE_H

#include "clock/clock.h"

struct pcsamp_choice {
    struct pcsamp_plan plan;
    pcsamp_word passed_over[PCSAMP_NMI_CLOCKS]; /* as in struct pcsamp_run */
};

/* Tries the clocks that the configuration allows, and chooses the first that ticks. It leaves the
 * machine and the random periods as it found them. Returns 0, or the most telling error. */
int pcsamp_choose_clock(const PCsamp_config *config, int prefers_nmi, unsigned eflags,
                        struct pcsamp_choice *choice);

/* Comes before a start that does not follow the choice at once. It may take a while. */
void pcsamp_clock_get_ready(const struct pcsamp_plan *plan, unsigned eflags);

/* Ticks go to that function. Returns 0, or an error if the machine has changed since the choice. */
int pcsamp_clock_start(const PCsamp_config *config, const struct pcsamp_plan *plan,
                       unsigned shortening, pcsamp_tick_function *tick);

#endif
