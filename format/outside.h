/* What version 2 adds to the capture: the packets of a recording from outside the guest.
 * docs/capture-format.md explains it. Numbers have up to 64 bits. Pages, blocks and contexts are
 * each numbered from 1, and are sent once, before the first packet that names them. */
#ifndef FORMAT_OUTSIDE_H
#define FORMAT_OUTSIDE_H

#include <stdint.h>

#include "format/capture.h"

static inline char *pcsamp_encode_wide(char *text, uint64_t number)
{
    for (; number > UINT32_MAX; number >>= 4)
        *text++ = (char)(PCSAMP_LEADING_DIGIT + (number & 15));
    return pcsamp_encode(text, (pcsamp_word)number);
}

enum pcsamp_outside_packet_kind {
    PCSAMP_PACKET_OUTSIDE_RUN = 32, /* struct pcsamp_outside_run; repeated, and the latest holds */
    PCSAMP_PACKET_OUTSIDE_CPU,      /* struct pcsamp_outside_cpu; likewise */
    /* Its number, its address, which part this is, and that part's bytes as text. */
    PCSAMP_PACKET_PAGE,
    /* Its number, its page, its offset there, enum pcsamp_block_flag, the bits of its mode (0 if
     * unknown), its instructions' sizes as text, and any bytes beyond the page as text. */
    PCSAMP_PACKET_BLOCK,
    /* For each of several: its number, the context outside it (or 0), the block and the index there
     * of the instruction that called or was interrupted, and enum pcsamp_context_flag. Block 0 only
     * marks a root. */
    PCSAMP_PACKET_CONTEXT,
    /* The CPU, a time, then for each sample: the time since the one before, its context, its block,
     * the index of its instruction, its task (a label number, or 0), and 0, or for how many periods
     * the CPU was idle there. */
    PCSAMP_PACKET_TIMED_SAMPLES,
    /* The CPU, the start and the length of a span of time, then for each count: the context, the
     * block, how many of its instructions ran, how often, and how many of those times followed the
     * context's call or interrupt at once. */
    PCSAMP_PACKET_COUNTS
};

enum {
    PCSAMP_PAGE_SIZE = 4096,
    PCSAMP_PAGE_PARTS = 4,
    PCSAMP_PAGE_PART_SIZE = PCSAMP_PAGE_SIZE / PCSAMP_PAGE_PARTS,
    PCSAMP_BLOCK_MAX = 512,     /* instructions */
    PCSAMP_INSTRUCTION_MAX = 15 /* bytes */
};

enum pcsamp_block_flag {
    PCSAMP_BLOCK_USER = 1 /* it ran outside ring 0 */
};

/* All but the first hold for every context inside the one that has them, too. */
enum pcsamp_context_flag {
    PCSAMP_CONTEXT_TRAP = 1,    /* entered by an interrupt, an exception or a system call */
    PCSAMP_CONTEXT_CUT = 2,     /* there were more callers than the depth */
    PCSAMP_CONTEXT_UNKNOWN = 4, /* there may be further callers, which the recorder did not see */
    PCSAMP_CONTEXT_FOLDED = 8   /* laps of a recursion are left out */
};

enum pcsamp_outside_flag {
    PCSAMP_OUTSIDE_EXACT = 1,        /* weights are instructions, not samples */
    PCSAMP_OUTSIDE_NO_CLOCK = 2,     /* QEMU hid its clock: times count instructions, and no idle */
    PCSAMP_OUTSIDE_NO_RINGS = 4,     /* QEMU hid its registers: no block is flagged as a user's */
    PCSAMP_OUTSIDE_WALL_CLOCK = 8,   /* cannot repeat: QEMU ran on the wall clock */
    PCSAMP_OUTSIDE_DISK = 16,        /* may not repeat: the guest could wait for a disk */
    PCSAMP_OUTSIDE_INPUT = 32,       /* may not repeat: the guest could read the console */
    PCSAMP_OUTSIDE_NOT_STARTED = 64, /* so far, the code that starts the recording has not run */
    PCSAMP_OUTSIDE_NOT_STOPPED = 128, /* likewise the code that was to stop it */
    PCSAMP_OUTSIDE_INTERRUPTED = 256  /* cannot repeat: the host ended it in mid-work */
};

/* Times are nanoseconds of the guest's clock, which count only while recording is on. */
struct pcsamp_outside_run {
    uint64_t flags;
    uint64_t bits;   /* of the machine: 32 or 64 */
    uint64_t period; /* the mean number of instructions between samples; 0 if exact */
    uint64_t elapsed;
};

struct pcsamp_outside_cpu {
    uint64_t cpu;
    uint64_t weight; /* of all its samples or counts so far, idle periods included */
    uint64_t instructions;
    uint64_t idle; /* a time */
};

#endif
