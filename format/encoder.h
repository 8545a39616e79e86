/* Turns packets into the checked lines of a capture, for the target, the plugin and the host.
 * It holds one packet at a time: take all of its lines before starting the next. */
#ifndef FORMAT_ENCODER_H
#define FORMAT_ENCODER_H

#include "format/capture.h"

enum {
    PCSAMP_LINE_BYTES = PCSAMP_LINE_MAX + 2 /* with CR and LF */
};

struct pcsamp_encoder {
    pcsamp_word version, tag, sequence;
    const char *unsent, *end;
    char text[PCSAMP_PACKET_MAX]; /* write a packet here, then call pcsamp_packet_finish */
};

/* Starts a capture: lines are numbered from 0 again. */
void pcsamp_encoder_start(struct pcsamp_encoder *encoder, pcsamp_word version, pcsamp_word tag);

/* Where the text would fill one line. */
const char *pcsamp_packet_line_end(const struct pcsamp_encoder *encoder);

static inline void pcsamp_packet_finish(struct pcsamp_encoder *encoder, const char *end)
{
    encoder->unsent = encoder->text;
    encoder->end = end;
}

/* A whole packet of numbers. */
void pcsamp_packet_words(struct pcsamp_encoder *encoder, pcsamp_word kind, const void *words,
                         pcsamp_word count);

/* Returns the length of the packet's next line, with its CR and LF, or 0 after its last. */
unsigned pcsamp_packet_next_line(struct pcsamp_encoder *encoder, char line[PCSAMP_LINE_BYTES]);

#endif
