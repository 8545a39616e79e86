/* The tick: chooses the least work that the settings need, and measures what it costs. */
#ifndef PCSAMP_TICK_H
#define PCSAMP_TICK_H

#include "format/capture.h"

/* Starts the chosen clock, with interrupts off. Returns 0 or an error. */
int pcsamp_tick_start(void);
/* The recorder has begun to want more than the PC. */
void pcsamp_tick_use_recorder(void);

/* Needs interrupts off, and no clock running. */
void pcsamp_time_tick_entry(void);

/* If this is set, only the ticks that it approves are samples. */
extern int (*pcsamp_tick_filter)(void);

#endif
