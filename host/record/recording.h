/* A sampled run. The samples come from the program's own sampler if it has ours; else from the
 * loader's, if it is an SAPC program; else from outside, through QEMU's gdb stub. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include <stdio.h>

#include "qemu/machine.h"

/* Takes --rate, --depth, --clock, --seed and --fixed-period. */
extern const GOptionEntry recording_option_entries[];
bool recording_options_were_given(void);

/* Fails with the cause if the image cannot be sampled as asked. It must have a program. */
Boot recording_prepare(const Image *image);
Outcome recording_run(const Boot *boot, FILE *capture);

#endif
