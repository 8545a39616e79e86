/* The configuration in force: the program's, with defaults and `pcsamp record`'s wishes put in. */
#ifndef PCSAMP_SETTINGS_H
#define PCSAMP_SETTINGS_H

#include "core.h"

extern PCsamp_config pcsamp_settings;

/* Gets sampler/ ready, the first time that the program calls it. Not for the tick. */
void pcsamp_prepare(void);
/* Before each start, with interrupts off. */
void pcsamp_prepare_to_start(void);

/* Replaces the unwind table that is linked in. Comes before pcsamp_prepare. */
void pcsamp_use_unwind_table(const void *table);

#endif
