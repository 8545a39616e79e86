/* A capture or a plain histogram, as far as it has been read: addresses, and no names yet. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include <glib.h>
#include <stdbool.h>

#include "format.h"

typedef struct {
    guint32 cpu;
    guint32 index; /* among that CPU's samples */
    guint32 fields[PCSAMP_FIELD_COUNT];
    guint32 pc;
    guint32 depth;
    guint32 callers[PCSAMP_DEPTH_MAX]; /* outermost first */
} CaptureSample;

typedef struct {
    guint32 task_id;
    char name[];
} CaptureLabel;

typedef struct {
    struct pcsamp_cpu_account account;
    bool has_account;
    guint64 received;
    guint64 first, reached; /* the lowest index received and the one after the highest, unwrapped */
} CaptureCpu;

typedef struct {
    bool is_histogram;
    bool is_bare;      /* a histogram with no heading, so nothing tells whether it is whole */
    guint64 log_line;  /* where it starts in the log, from 1 */
    guint32 signature; /* the same for identical captures */

    bool has_run, has_build;
    struct pcsamp_run run;
    struct pcsamp_build build;
    CaptureCpu cpus[PCSAMP_CPU_MAX];
    GHashTable *labels;  /* label number to CaptureLabel */
    GPtrArray *warnings; /* the texts that a histogram came with */

    bool ended, discarded;
    guint64 lines_missed;  /* before the first that was seen */
    guint64 lines_damaged; /* lost or corrupt since */

    void *listener_data;
} Capture;

#endif
