/* The packet that is being sent, and the checked lines that carry it. Builds on the host too. */
#ifndef PCSAMP_PACKET_H
#define PCSAMP_PACKET_H

#include "format/capture.h"

enum {
    PCSAMP_LINE_BYTES = PCSAMP_LINE_MAX + 2 /* with CR and LF */
};

/* A new capture: lines are numbered from 0 again. */
void pcsamp_packets_restart(pcsamp_word tag);

/* The packet's text is written from the pointer that this returns, up to PCSAMP_PACKET_MAX. */
char *pcsamp_packet_text(void);
/* Where the text would fill one line. */
const char *pcsamp_packet_line_end(void);
void pcsamp_packet_finish(const char *end);

/* A whole packet of numbers. */
void pcsamp_packet_words(pcsamp_word kind, const void *words, pcsamp_word count);

/* Returns the length of the packet's next line, or 0 after its last. */
unsigned pcsamp_packet_next_line(char line[PCSAMP_LINE_BYTES]);

#endif
