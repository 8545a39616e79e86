#include "capture/buffer.h"

#include "format/capture.h"

/* For as many samples without stacks as the core's ring holds, and the room to write one more. */
__attribute__((weak)) char pcsamp_default_buffer[(PCSAMP_RING_ENTRIES + PCSAMP_SPARE_RECORDS) *
                                                 sizeof(struct pcsamp_record)];
__attribute__((weak)) const unsigned pcsamp_default_buffer_size = sizeof pcsamp_default_buffer;
