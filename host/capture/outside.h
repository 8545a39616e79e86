/* The part of a capture that was recorded from outside: the code that ran, and a tree of callers.
 * Pages, blocks and contexts live as long as their capture, and never change once a count has
 * named them. Each `index` is the item's place in its array. */
#ifndef CAPTURE_OUTSIDE_H
#define CAPTURE_OUTSIDE_H

#include "capture/packet.h"
#include "format/outside.h"
#include "support/address.h"

#define NANOSECOND 1e-9 /* the unit of its times */

/* A page as it was when code first ran from it, with any data that shares it. Other code at the
 * same address is another page, so a page's blocks were all in memory together. */
typedef struct {
    guint index;
    guint parts; /* a bit for each that has arrived */
    Address address;
    guint8 bytes[PCSAMP_PAGE_SIZE];
} CapturePage;

/* Instructions that run one after another. Blocks can overlap. */
typedef struct {
    guint index;
    const CapturePage *page; /* in which each of its instructions starts */
    Address address;
    guint bits; /* 16, 32 or 64; 0 if unknown */
    bool is_user;
    guint length; /* in instructions */
    const guint8 *bytes;
    guint16 offsets[]; /* of each instruction; offsets[length] is the size of the whole */
} CaptureBlock;

/* A caller, with all those outside it. */
typedef struct CaptureContext {
    guint index;
    const struct CaptureContext *parent; /* NULL for the outermost */
    const CaptureBlock *block;           /* NULL for a root that only bears flags */
    guint instruction;                   /* the call, or the last that began before the trap */
    guint flags;                         /* enum pcsamp_context_flag, with those that it inherits */
    guint depth;                         /* callers, itself included: at most PCSAMP_DEPTH_MAX */
} CaptureContext;

/* Each of `length` instructions of the block, from `first` on, has this weight. A sample has a
 * length of 1, and a weight of 1 unless it is idle: then it stands for that many periods. */
typedef struct {
    guint cpu;
    const CaptureContext *context; /* NULL if nothing called the code */
    const CaptureBlock *block;
    guint first, length;
    guint task; /* a label number, or 0: a sample's address space */
    guint64 weight;
    guint64 calls;      /* exact only: how often the context's call or trap led straight here */
    bool is_idle;       /* the instruction is the hlt */
    guint64 time, span; /* in ns, for all CPUs alike; an exact count lies anywhere in its span */
} CaptureCount;

typedef struct {
    struct pcsamp_outside_run run;
    struct pcsamp_outside_cpu cpus[PCSAMP_CPU_MAX];
    guint64 received[PCSAMP_CPU_MAX]; /* weight; it can be ahead of the CPU's account */
    GPtrArray *pages, *blocks, *contexts;
    GHashTable *pages_by_number, *blocks_by_number, *contexts_by_number;
} CaptureOutside;

static inline Address block_instruction_address(const CaptureBlock *block, guint instruction)
{
    return block->address + block->offsets[instruction];
}

typedef void CountHandler(void *data, const CaptureCount *count);

CaptureOutside *capture_outside_new(void);
void capture_outside_free(CaptureOutside *outside);
/* Takes in a packet of format/outside.h, after its kind. Whatever names a page, a block or a
 * context that was lost is lost with it. */
void capture_outside_add_packet(CaptureOutside *outside, guint32 kind, Packet *packet,
                                CountHandler *handler, void *data);

#endif
