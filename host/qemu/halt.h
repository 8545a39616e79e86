/* Notices a machine whose CPUs all sit in `cli; hlt`, which is how many kernels end. */
#ifndef QEMU_HALT_H
#define QEMU_HALT_H

#include "qemu/monitor.h"

typedef struct {
    bool expects_nmis; /* a sampler's, which wake a halted CPU for a moment */
    gint64 last_poll;
    guint registers_hash, equal_polls;
} HaltWatch;

/* Call it as often as you like: it asks QEMU only now and then. */
bool machine_has_halted(HaltWatch *watch, Monitor *monitor);

#endif
