/* The instruction clock: the machine's time is the count of instructions that it has run. */
#ifndef QEMU_CLOCK_H
#define QEMU_CLOCK_H

#include <stdbool.h>

#include "support/process.h"

/* Turns machine_options.realtime on if that QEMU cannot run the machine on the instruction clock.
 * The command of --with loses the options that stand in the way, unless it is on already. */
void clock_choose(const char *qemu);
/* Whether there are several CPUs on the instruction clock, and the plugin can give them turns. */
bool clock_gives_turns(const char *qemu);
/* Whether the plugin can have a disk take a fixed time on that clock; and what QEMU then needs. */
bool clock_times_disks(const char *qemu);
void clock_add_disk_arguments(Words *command);

/* What an instruction takes, by --speed or by the user's own -icount. It is 0 where that is not
 * fixed, as on the wall clock. */
unsigned clock_instruction_nanoseconds(void);

/* Adds the clock to QEMU's command line, unless the machine runs on the wall clock. A halted CPU
 * either waits for its next interrupt in real time, or skips to it. Says so if --speed cannot be
 * followed exactly, and fails if it cannot be at all. */
void clock_add_arguments(Words *command, bool halts_take_real_time);

#endif
