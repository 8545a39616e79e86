/* Packs records into a packet, which fills one line, or a few if the stacks are deep. */
#ifndef FORMAT_SAMPLE_PACKETS_H
#define FORMAT_SAMPLE_PACKETS_H

#include "format/encoder.h"

/* What the reader will know when it has come this far. */
struct pcsamp_samples {
    struct pcsamp_encoder *encoder;
    const char *limit;
    char *end;
    pcsamp_word first_index, index, pc;
    unsigned short task, mark, flags; /* as in a record */
    pcsamp_word stamp[2], time;
    const pcsamp_word *outside; /* just past the outermost caller */
    pcsamp_word depth;
};

void pcsamp_samples_begin(struct pcsamp_samples *packet, struct pcsamp_encoder *encoder,
                          pcsamp_word cpu, pcsamp_word first_index);

/* False, and the record is left for the next packet, if it is full or the index does not
 * follow the last. The first record always goes in. A record's callers must stay in place until the
 * next record has been added. The packet is ready to send after every call. */
int pcsamp_samples_add(struct pcsamp_samples *packet, const struct pcsamp_record *record);

#endif
