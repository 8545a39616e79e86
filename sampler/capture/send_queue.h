/* Decides which packet of the capture comes next, for a dump and a stream alike. */
#ifndef PCSAMP_SEND_QUEUE_H
#define PCSAMP_SEND_QUEUE_H

#include "format/encoder.h"

extern struct pcsamp_encoder pcsamp_encoder;

/* In the order in which they are served. New journal entries, and samples that have piled up, are
 * sent unasked. */
enum pcsamp_topic {
    PCSAMP_SEND_RUN = 1 << 0,
    PCSAMP_SEND_BUILD = 1 << 1,
    PCSAMP_SEND_ALL_LABELS = 1 << 2,
    PCSAMP_SEND_TABLES = 1 << 3,
    PCSAMP_SEND_ACCOUNTS = 1 << 4,
    PCSAMP_SEND_ALL_SAMPLES = 1 << 5
};

/* A new capture, from the oldest sample kept. A stream frees what it has sent, and lets `batch`
 * samples pile up so that its lines are full. */
void pcsamp_send_queue_restart(int streaming, pcsamp_word batch);
void pcsamp_send_queue_add(unsigned topics);
/* Makes the next packet. False if there is nothing to send. */
int pcsamp_send_queue_next(void);

#endif
