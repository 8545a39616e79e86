/* Packs records into a packet, which fills one line unless a single deep stack needs more.
 * Builds on the host too. */
#ifndef PCSAMP_SAMPLE_PACKETS_H
#define PCSAMP_SAMPLE_PACKETS_H

#include "format/capture.h"

void pcsamp_samples_begin(pcsamp_word cpu, pcsamp_word first_index);

/* False, and the record is left for the next packet, if the line is full or the index does not
 * follow the last. The first record always goes in. A record's callers must stay in place until the
 * packet's last record has been added. The packet is ready to send after every call. */
int pcsamp_samples_add(const struct pcsamp_record *record);

#endif
