#include "buffer.h"

#include "format/capture.h"

/* For as many samples without stacks as the core's ring holds, and the room to write one more. */
char pcsamp_default_buffer[(PCSAMP_RING_ENTRIES + 8) * sizeof(struct pcsamp_record)];
const unsigned pcsamp_default_buffer_size = sizeof pcsamp_default_buffer;
