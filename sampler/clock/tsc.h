/* The rate of the time-stamp counter. */
#ifndef PCSAMP_TSC_H
#define PCSAMP_TSC_H

#include "format/capture.h"

/* 0 if there is no TSC, or no PIT to measure it by. Takes about 5 ms, and only reads the PIT. */
pcsamp_word pcsamp_measure_cycle_khz(void);

#endif
