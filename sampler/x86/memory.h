/* Which addresses can be read without a fault, in a kernel whose memory map we were not told.
 *
 * Page tables hold physical addresses, so they can be read only where the kernel has mapped them:
 * at the same offset as its own image, or through a directory entry that points to the directory.
 * The one assumption is that a higher-half or recursive mapping is in every address space. */
#ifndef PCSAMP_MEMORY_H
#define PCSAMP_MEMORY_H

#include "x86/x86.h"

/* Finds where the page tables can be read. Not for the tick. */
void pcsamp_memory_prepare(void);

/* Whether the address is mapped, by trying it under an IDT of our own. Not for the tick. */
int pcsamp_memory_probe(pcsamp_word address);

enum pcsamp_mapping {
    PCSAMP_UNMAPPED,
    PCSAMP_MAPPED,
    PCSAMP_MAPPING_UNKNOWN /* the page tables are out of reach */
};

/* What the live page tables say. Safe in the tick, on any CPU. */
enum pcsamp_mapping pcsamp_memory_lookup(pcsamp_word address);
/* Whether they are known to let ring 3 read it. Likewise safe. */
int pcsamp_memory_is_user(pcsamp_word address);

/* Spares a tick the walk for a page that it asks about every time. For one CPU. */
struct pcsamp_page_memo {
    pcsamp_word cr0, cr3;
    struct pcsamp_memo_entry {
        const volatile pcsamp_word *place;
        pcsamp_word value;
    } upper, lower; /* the last two entries that the walk read */
};

/* False only if the page is known to be unmapped. Zero the memo's cr0 to begin with. */
int pcsamp_memory_renew(struct pcsamp_page_memo *memo, pcsamp_word address);

static inline int pcsamp_memory_still_has(struct pcsamp_page_memo *memo, pcsamp_word address)
{
    return (read_cr0() == memo->cr0 && read_cr3() == memo->cr3 &&
            *memo->upper.place == memo->upper.value && *memo->lower.place == memo->lower.value) ||
           pcsamp_memory_renew(memo, address);
}

#endif
