/* Sends the capture: all at once for a dump, or a little in each tick for a stream. */
#ifndef PCSAMP_SENDER_H
#define PCSAMP_SENDER_H

#include "format.h"

/* Sampling is about to start. Begins a capture if there is to be a stream and none is open. */
void pcsamp_stream_open(void);
/* In the first CPU's tick. Never waits. */
void pcsamp_stream_tick(void);
/* These two wait, and sampling is off. The first makes the capture whole as it stands. */
void pcsamp_stream_flush(void);
void pcsamp_stream_close(void);

/* The program has ended under `pcsamp record`. */
void pcsamp_stream_finish(void);

#endif
