/* Keeps the instruction clock from running ahead of the wall clock, by pausing QEMU's process. The
 * program cannot tell: it runs the same instructions at the same times of its own as without. */
#ifndef QEMU_PACER_H
#define QEMU_PACER_H

#include "qemu/monitor.h"

enum {
    PACER_MILLISECONDS = 2
};

typedef struct {
    Monitor *monitor;
    GPid qemu;
    gint64 last_reading; /* of the machine's timer; -1 before the first */
    gint64 last_time;    /* the wall clock then */
    gint64 lead;         /* the microseconds by which the machine was ahead */
    bool has_warned;
} Pacer;

/* Call once QEMU is ready, before the machine runs. */
Pacer pacer_start(Monitor *monitor, GPid qemu, bool skips_halts);
/* Holds the machine until the wall clock has caught up. Call every PACER_MILLISECONDS. */
void pacer_hold(Pacer *pacer);

#endif
