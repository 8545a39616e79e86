#include "capture/build.h"

#include "core.h"
#include "format/crc.h"
#include "x86/memory.h"
#include "x86/x86.h"

enum {
    MEBIBYTE = 1 << 20,
    LARGEST_CODE = 16 * MEBIBYTE,
    CHUNK_ALIGNMENT = 256
};

void pcsamp_identify_range(struct pcsamp_build *build, pcsamp_word start, pcsamp_word end)
{
    build->start = start;
    build->end = end;
    build->chunk_size = (((end - start) / PCSAMP_BUILD_CHUNKS) | (CHUNK_ALIGNMENT - 1)) + 1;
    for (unsigned chunk = 0; start != end; chunk++) {
        pcsamp_word size = end - start < build->chunk_size ? end - start : build->chunk_size;
        build->crc[chunk] = pcsamp_crc((const void *)start, size);
        start += size;
    }
}

/* Kernels start on a round address, and constants follow the code. So the code lies between the
 * mebibyte boundary below the sampler and one of the sampler's constants. */
void pcsamp_identify_self(struct pcsamp_build *build)
{
    static const char constant = 0;
    pcsamp_word anchor = (pcsamp_word)pcsamp_tick;
    pcsamp_word start = anchor & ~(pcsamp_word)(PAGE_BYTES - 1), end = anchor;
    pcsamp_word goal = (pcsamp_word)&constant;

    while (start % MEBIBYTE != 0 && pcsamp_memory_probe(start - PAGE_BYTES))
        start -= PAGE_BYTES;
    /* Below the first mebibyte, the way to the constants could lead through devices. */
    if (goal - anchor > LARGEST_CODE || (anchor < MEBIBYTE && goal >= MEBIBYTE))
        goal = anchor;
    while (end < goal && pcsamp_memory_probe(end))
        end = (end | (PAGE_BYTES - 1)) + 1;

    build->anchor = anchor;
    pcsamp_identify_range(build, start, end < goal ? end : goal);
}
