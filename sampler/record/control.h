/* The one owner of the life cycle: configure, on, off, reset and dump. */
#ifndef PCSAMP_CONTROL_H
#define PCSAMP_CONTROL_H

#include "core.h"

/* Gets sampler/ ready, the first time that the program calls it. Not for the tick. */
void pcsamp_prepare(void);

/* Tries the clock of a sound configuration, `filled`, and if that ticks puts it in force.
 * `asked` is the same, as the program gave it. Returns 0, or an error and changes nothing. */
int pcsamp_adopt(const PCsamp_config *filled, const PCsamp_config *asked);

/* For a sampler that runs on while it ignores ticks. Safe in the tick. */
void pcsamp_suspend(void);
void pcsamp_resume(void);
void pcsamp_forget(void);

/* For the machine, around the program, so that `pcsamp record` samples it from start to end.
 * Outside such a run both do nothing. A null table means the linked-in one, if any. */
void pcsamp_session_begin(const void *unwind_table);
void pcsamp_session_end(void);

#endif
