/* The tick: chooses the least work that the settings need, and measures what it costs. */
#ifndef PCSAMP_TICK_H
#define PCSAMP_TICK_H

#include "core.h"

/* Starts the chosen clock, with interrupts off. Returns 0 or an error. */
int pcsamp_tick_start(void);
/* The recorder has begun to want more than the PC. */
void pcsamp_tick_use_recorder(void);

/* Needs interrupts off, and no clock running. */
void pcsamp_time_tick_entry(void);

/* The tick that does everything. */
pcsamp_tick_function pcsamp_recorder_tick;
/* If this is set, it runs in place of any other. */
extern pcsamp_tick_function *pcsamp_tick_override;

#endif
