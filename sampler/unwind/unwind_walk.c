#include "unwind/unwind_walk.h"

#include "x86/memory.h"

pcsamp_word pcsamp_walk_lowest, pcsamp_walk_highest;
static int has_bounds;

void pcsamp_walk_set_bounds(const void *low, const void *high)
{
    has_bounds = high != 0;
    pcsamp_walk_lowest = (pcsamp_word)low;
    pcsamp_walk_highest = ((pcsamp_word)high & ~3U) - 4;
}

__attribute__((regparm(2))) int pcsamp_walk_reach_page(struct walk *walk, pcsamp_word address)
{
    if (address < pcsamp_walk_lowest || address > pcsamp_walk_highest)
        return stop(walk, PCSAMP_SAMPLE_CORRUPT);

    enum pcsamp_mapping mapping = pcsamp_memory_lookup(address);
    if (mapping == PCSAMP_UNMAPPED)
        return stop(walk, PCSAMP_SAMPLE_CORRUPT);
    if (mapping == PCSAMP_MAPPING_UNKNOWN && !has_bounds)
        return stop(walk, PCSAMP_SAMPLE_CUT);
    trust_page(walk, address);
    return 1;
}
