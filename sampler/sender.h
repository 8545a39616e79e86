/* Sends the capture: all at once for a dump, or a little in each tick for a stream. */
#ifndef PCSAMP_SENDER_H
#define PCSAMP_SENDER_H

#include "format/capture.h"

/* Sampling is about to start. Begins a capture if there is to be a stream and none is open. */
void pcsamp_stream_open(void);
/* In the first CPU's tick. Never waits. */
void pcsamp_stream_tick(void);
/* Sampling has stopped. Finishes the line in hand, which the program might print into. Under
 * `pcsamp record` it makes the capture whole, since a kernel may halt next and tell nobody. */
void pcsamp_stream_pause(void);
/* The samples are about to be forgotten. */
void pcsamp_stream_close(void);

/* The program has ended under `pcsamp record`. */
void pcsamp_stream_finish(void);

#endif
