/* Samples with more to them than a PC: what the files of sampler/ share. */
#ifndef PCSAMP_RECORDER_H
#define PCSAMP_RECORDER_H

#include "format.h"

extern struct pcsamp_image pcsamp_image;

/* From now on each sample is kept as a record, with its task, mark and place in the code map.
 * Cheap after the first call, which also fills in pcsamp_image.run.cycle_khz. */
void pcsamp_want_records(void);

/* This CPU's number, from 0. */
unsigned pcsamp_this_cpu(void);
/* The label number of the task that this CPU runs, or 0. */
unsigned pcsamp_this_task(void);

/* Keeps other CPUs and maskable interrupts out of the journals. Never for the tick.
 * Returns what to give pcsamp_unlock. */
pcsamp_word pcsamp_lock(void);
void pcsamp_unlock(pcsamp_word eflags);

/* While streaming, sends what waits in the journals, so that the code journal has room again.
 * Not for the tick; call it without the lock. */
void pcsamp_stream_make_room(void);

/* Set by the code map when it is first used. */
struct pcsamp_code_hooks {
    /* In the tick, on any CPU, with at most 64 bytes of stack: gives the sample's
     * PCSAMP_FIELD_EPOCH and PCSAMP_FIELD_WINDOWS. */
    void (*stamp)(const struct pcsamp_record *record, const pcsamp_word *callers,
                  pcsamp_word stamp[2]);
    /* All samples were forgotten: the next capture must stand on its own. Sampling is off. */
    void (*reset)(void);
};

extern const struct pcsamp_code_hooks *pcsamp_code_hooks;

#endif
