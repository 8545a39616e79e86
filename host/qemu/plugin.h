/* Our plugin, and whether a QEMU can load it. */
#ifndef QEMU_PLUGIN_H
#define QEMU_PLUGIN_H

#include <stdbool.h>

#include "support/process.h"

typedef struct {
    const char *obstacle; /* why it cannot be loaded, or NULL */
    bool steadies; /* it can give CPUs turns, and disks a fixed time, on the instruction clock */
} PluginSupport;

/* Tries it in that QEMU, the first time. */
PluginSupport plugin_probe(const char *qemu);
/* Its arguments are "name=value,...". */
void plugin_add(Words *command, const char *arguments);

#endif
