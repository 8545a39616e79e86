/* Samples with more to them than a PC: what the files of sampler/ share. */
#ifndef PCSAMP_RECORDER_H
#define PCSAMP_RECORDER_H

#include "format/capture.h"
#include "processors.h"

extern struct pcsamp_image pcsamp_image;

/* From now on each sample is kept as a record, with its task, mark and place in the code map.
 * Cheap after the first call, which also fills in pcsamp_image.run.cycle_khz. */
void pcsamp_want_records(void);
int pcsamp_wants_records(void);

/* Forgets all samples, and shares the buffer out as pcsamp_settings says. Sampling is off. */
void pcsamp_recorder_reset(void);
/* How many of the longest kind a log holds. */
pcsamp_word pcsamp_records_that_fit(void);
/* While it is held, ticks and PCsamp_sample are ignored. Waits for those under way on other CPUs.
 * Returns whether it was held before. */
int pcsamp_recorder_hold(int held);
/* Interrupts that have reached the recorder, ignored ones too. */
extern volatile pcsamp_word pcsamp_ticks_seen;

/* A label number. */
extern unsigned short pcsamp_mark;

/* The label number of the task that this CPU runs, or 0. */
unsigned pcsamp_this_task(void);
void pcsamp_set_task(unsigned short label);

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
