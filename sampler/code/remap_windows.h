/* What each window shows now. Nothing is logged for a remap: each distinct mapping gets a number,
 * and a sample notes the numbers under its frames. */
#ifndef PCSAMP_REMAP_WINDOWS_H
#define PCSAMP_REMAP_WINDOWS_H

#include "format/capture.h"

extern struct pcsamp_remap_status pcsamp_remap_status;

/* A CPU's byte is set while it is between the two calls of a remap. */
extern union pcsamp_remapping {
    volatile unsigned char on_cpu[PCSAMP_CPU_MAX];
    volatile pcsamp_word words[PCSAMP_CPU_MAX / sizeof(pcsamp_word)];
} pcsamp_remapping;

/* These two are for the holder of pcsamp_lock. */
void pcsamp_windows_open(void);
void pcsamp_windows_show(pcsamp_word window, pcsamp_word size, pcsamp_word source);

#endif
