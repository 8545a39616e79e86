/* The instruction clock: the machine's time is the count of instructions that it has run. */
#ifndef QEMU_CLOCK_H
#define QEMU_CLOCK_H

#include <stdbool.h>

#include "support/process.h"

/* Chooses the nearest speed that QEMU has, and says so if it is not the one asked for. */
void clock_set_speed(double mips);

/* What an instruction takes, by --speed or by the user's own -icount. It is 0 where that is not
 * fixed, as on the wall clock. */
unsigned clock_instruction_nanoseconds(void);

/* Adds the clock to QEMU's command line, unless the machine runs on the wall clock. A halted CPU
 * either waits for its next interrupt in real time, or skips to it. */
void clock_add_arguments(Words *command, bool halts_take_real_time);

#endif
