/* Takes one CPU's loads, stores and fetches through the model's caches, and lists them for the
 * pipeline. */
#ifndef PLUGIN_ACCESSES_H
#define PLUGIN_ACCESSES_H

#include "plugin/code/blocks.h"
#include "plugin/model/costs.h"
#include "plugin/model/memory.h"

enum {
    PAGES_KNOWN = 4096,
    LINES_IN_PAGE = PCSAMP_PAGE_SIZE / LINE_BYTES
};

/* A page that is known to be memory. This spares asking QEMU, and is no part of the model. */
typedef struct {
    uint64_t tag;
    uint64_t offset; /* the physical address less the linear one */
    uint64_t in_tlb;
} KnownPage;

typedef struct {
    /* For each place in a page, the latest line there. Another access to it changes nothing. */
    uint64_t latest_lines[LINES_IN_PAGE];
    KnownPage pages[PAGES_KNOWN];
} Shortcuts;

/* What the list of the running block's accesses holds. */
typedef enum {
    LISTED_MISS = 1, /* at least one */
    LISTED_HITS = 2  /* all of them, which only a run that is timed needs */
} Listed;

typedef struct {
    uint16_t count;   /* only hundreds of xsaves in one block could make it wrap */
    uint8_t listed;   /* Listed, as bits */
    uint64_t fetches; /* of lines, and remaps: while it stands, fetched code is still at hand */
    /* A flush only begins an epoch, in which the old tags no longer match. */
    uint64_t epoch, tlb_epoch, global_epoch;
    Shortcuts data, code;
    Memory memory;
    Access list[UINT16_MAX + 1]; /* of the running block */
} Accesses;

void accesses_open(Accesses *accesses);

/* In the callback of an access. The first does nothing, and is false, if a cache would change. */
bool accesses_add_quickly(Accesses *accesses, unsigned instruction, uint32_t description,
                          uint64_t address);
void accesses_add(Accesses *accesses, const Block *block, unsigned instruction,
                  uint32_t description, uint64_t address);

/* Those of the block that has run. */
const Access *accesses_end(Accesses *accesses);
/* Begins the list anew, with any fetches of this block that miss. */
void accesses_fetch(Accesses *accesses, const Block *block);

/* Addresses may mean something else from here on. */
void accesses_remap(Accesses *accesses, bool flushes_tlb, bool flushes_global_pages);

#endif
