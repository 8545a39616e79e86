/* Sends the capture: all at once for a dump, or a little in each tick for a stream.
 * It sends the account as it finds it in pcsamp_image. */
#ifndef PCSAMP_SENDER_H
#define PCSAMP_SENDER_H

#include "format/capture.h"
#include "platform/output.h"

/* The outlet for all that follows. */
void pcsamp_sender_use(pcsamp_outlet *chosen);

/* Sends all that a capture holds. Outside a stream, that begins a new one. */
void pcsamp_send_dump(void);

/* Begins a capture, unless one is open. The rate may be 0. A log holds `capacity` records. */
void pcsamp_stream_open(pcsamp_word rate, pcsamp_word capacity);

extern struct pcsamp_stream_pace {
    pcsamp_word ticks, next_look; /* since the totals were last sent */
} pcsamp_stream_pace;

/* Counts one of the first CPU's ticks. True if it is time to look for something to send. */
static inline int pcsamp_stream_tick(void)
{
    return ++pcsamp_stream_pace.ticks >= pcsamp_stream_pace.next_look;
}

/* The rest do nothing unless a stream is open. */

/* In the first CPU's tick, when pcsamp_stream_tick asks for it. Never waits. True if the account
 * is to go out after this tick. */
int pcsamp_stream_send(void);
/* Finishes the line in hand, which the program might print into. */
void pcsamp_stream_finish_line(void);
/* Sends all that waits, and the totals. */
void pcsamp_stream_flush(void);
/* Likewise, and makes the capture whole. More may follow. */
void pcsamp_stream_complete(void);
/* The samples are about to be forgotten. */
void pcsamp_stream_close(void);

/* Sends what waits in the journals, so that the code journal has room again.
 * Not for the tick; call it without the lock. */
void pcsamp_stream_make_room(void);

#endif
