/* A run under `pcsamp record`, which leaves its settings in QEMU and reads a debug port. */
#ifndef PCSAMP_SESSION_H
#define PCSAMP_SESSION_H

#include "format/capture.h"

/* Null outside such a run. */
const struct pcsamp_session *pcsamp_find_session(void);
unsigned pcsamp_session_output(const char *text, unsigned length);

#endif
