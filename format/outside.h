/* What version 3 adds to the capture: the packets of a recording from outside the guest.
 * Of version 1's it uses the run, build and end packets, and the events, bytes and lines of code.
 * docs/capture-format.md has the outline. Numbers have up to 64 bits.
 *
 * Most packets hold rows of one table. A row is a struct of 64-bit columns, which only grows at its
 * end, and may have a text. A reader skips the tables and columns that it does not know. */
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

/* As pcsamp_step and pcsamp_take_step. */
static inline uint64_t pcsamp_wide_step(uint64_t from, uint64_t to)
{
    return ((to - from) << 1) ^ (0 - ((to - from) >> 63));
}

static inline uint64_t pcsamp_take_wide_step(uint64_t from, uint64_t step)
{
    return from + ((step >> 1) ^ (0 - (step & 1)));
}

/* A row begins with a set of bits: one for each column that differs from the row before, in a
 * packet that starts from zeros. A step for each of those follows, and then the text. */
enum {
    PCSAMP_ROW_HAS_TEXT = 1,
    PCSAMP_ROW_FIRST_COLUMN = 2
};

/* All but the text. `before` becomes the row. */
static inline char *pcsamp_encode_row(char *text, uint64_t *before, const uint64_t *row,
                                      unsigned columns, int has_text)
{
    uint64_t changes = has_text ? PCSAMP_ROW_HAS_TEXT : 0;

    for (unsigned i = 0; i < columns; i++)
        changes |= row[i] != before[i] ? (uint64_t)PCSAMP_ROW_FIRST_COLUMN << i : 0;
    text = pcsamp_encode_wide(text, changes);
    for (changes /= PCSAMP_ROW_FIRST_COLUMN; changes; changes &= changes - 1) {
        int i = __builtin_ctzll(changes);

        text = pcsamp_encode_wide(text, pcsamp_wide_step(before[i], row[i]));
        before[i] = row[i];
    }
    return text;
}

enum pcsamp_outside_packet_kind {
    PCSAMP_PACKET_OUTSIDE_RUN = 32, /* struct pcsamp_outside_run; repeated, and the latest holds */
    PCSAMP_PACKET_OUTSIDE_CPU,      /* struct pcsamp_outside_cpu; likewise */
    /* 34 to 38 are version 2's. */
    /* Likewise. The bytes of the three caches of --cycles, or zeros; and as a text, the options
     * that chose a part of the run, such as "--only parse". */
    PCSAMP_PACKET_OPTIONS = 39,
    /* The rest hold rows, of the struct of their name. */
    PCSAMP_PACKET_EVENTS,
    PCSAMP_PACKET_CODE,
    PCSAMP_PACKET_BLOCKS,
    PCSAMP_PACKET_CONTEXTS,
    PCSAMP_PACKET_LABELS,
    PCSAMP_PACKET_COUNTS,
    PCSAMP_PACKET_INTERVALS
};

enum {
    PCSAMP_EVENT_MAX = 32,
    PCSAMP_EVENT_NAME_MAX = 32, /* small letters, digits and '_' */
    PCSAMP_CACHE_LEVELS = 3,
    PCSAMP_MODEL_GHZ = 3, /* the core whose cycles are estimated */
    PCSAMP_PAGE_SIZE = 4096,
    PCSAMP_BLOCK_MAX = 512,     /* instructions */
    PCSAMP_INSTRUCTION_MAX = 15 /* bytes */
};

/* Something that is counted. The text is its name. Repeated. */
struct pcsamp_event {
    uint64_t number; /* from 0, which is the one that the CPUs' accounts weigh */
    uint64_t flags;
};

enum pcsamp_event_flag {
    PCSAMP_EVENT_SAMPLED = 1,    /* its counts are subject to chance */
    PCSAMP_EVENT_ESTIMATED = 2,  /* they come from a model */
    PCSAMP_EVENT_NANOSECONDS = 4 /* they are times */
};

/* Pages, blocks, contexts and labels are each numbered from 1, and come before the first row that
 * names them. 0 stands for none. Counts in a lost block are lost, and those under a lost context
 * have unknown callers. */

/* The text is bytes that ran in a page, from the address on. Other code at the same address is
 * another page, so a page's blocks were all in memory together. */
struct pcsamp_code {
    uint64_t page, address;
};

/* Instructions that run one after another, and all start in one page. The text is the size of each,
 * and then any bytes that lie beyond the page. */
struct pcsamp_block {
    uint64_t number, page, address;
    uint64_t length; /* in instructions */
    uint64_t flags;
    uint64_t bits;    /* of its mode: 16, 32 or 64; 0 if unknown */
    uint64_t segment; /* the address less the instruction pointer */
    uint64_t load;    /* the number of the code event that named it, if it is generated code */
    uint64_t stage;
    uint64_t selector; /* in CS, if it has 16 bits */
};

/* Whose code it is in the boot. Any other number is the segment of an option ROM. */
enum pcsamp_stage {
    PCSAMP_STAGE_KERNEL, /* and all that comes after it */
    PCSAMP_STAGE_FIRMWARE,
    PCSAMP_STAGE_LOADER
};

enum pcsamp_block_flag {
    PCSAMP_BLOCK_USER = 1 /* it ran outside ring 0 */
};

/* A caller, with all those outside it. */
struct pcsamp_context {
    uint64_t number, parent;
    uint64_t block, instruction; /* that called or was interrupted; a root of flags has no block */
    uint64_t flags;
    uint64_t callee; /* the block that it led to */
};

enum pcsamp_context_flag {
    PCSAMP_CONTEXT_TRAP = 1, /* entered by an interrupt, an exception or a system call */
    /* The next three hold for every context inside the one that has them, too. */
    PCSAMP_CONTEXT_CUT = 2,     /* there were more callers than the depth */
    PCSAMP_CONTEXT_UNKNOWN = 4, /* there may be further callers, which the recorder did not see */
    PCSAMP_CONTEXT_FOLDED = 8,  /* laps of a recursion are left out */
    PCSAMP_CONTEXT_JUMP = 16,   /* entered by a jump to a function */
    PCSAMP_CONTEXT_GAP = 32,    /* calls of a recursion are left out between its parent and it */
    PCSAMP_CONTEXT_INTERRUPT = 64, /* a trap that a device raised; it holds inside it, too */
    PCSAMP_CONTEXT_INT = 128 /* a trap that its instruction asked for: an int in 16-bit code */
};

/* A task or a mark. The text is its name. May be repeated, and the latest holds. */
struct pcsamp_label {
    uint64_t number;
    uint64_t id;    /* a task's */
    uint64_t block; /* a task with no name is known by this code of its own */
};

/* Each of `length` instructions of a block, from `first` on, had so many of an event. Of the event
 * "calls", only the first had: so often did the context's call or trap lead straight to it. */
struct pcsamp_count {
    uint64_t block, context;
    uint64_t value;
    uint64_t first, length;
    uint64_t event;
    uint64_t time, span; /* it lies anywhere from the time to the end of the span */
    uint64_t cpu, task, mark;
    uint64_t flags;
};

enum pcsamp_count_flag {
    PCSAMP_COUNT_IDLE = 1, /* the CPU slept after this hlt, for `value` periods from the time on */
    PCSAMP_COUNT_FAULTED = 2, /* the last faulted, of a block that was left early or has only it */
    PCSAMP_COUNT_PREEMPTED = 4, /* a wait that an interrupt began */
    /* A wait that lasted to the end, where none has ever ended: the task may have exited. */
    PCSAMP_COUNT_UNENDED = 8
};

/* Something that began and ended; or several alike, of which the longest is the one described. With
 * a count of 0, it is a slice of the trace. */
struct pcsamp_interval {
    uint64_t start, duration;
    uint64_t context, block, instruction; /* where it began */
    uint64_t end_block, end_instruction;
    uint64_t kind, vector; /* a trap's vector plus one, if it is known */
    uint64_t count, total; /* of all that the row stands for, and their durations */
    uint64_t cpu, task, mark;
    uint64_t time, span; /* in which all of them lie */
    uint64_t track;      /* in a trace: the stack that it was on, or 0 if that is not known */
    uint64_t address;    /* of a page fault */
};

enum pcsamp_interval_kind {
    PCSAMP_INTERVAL_CALL = 1,
    PCSAMP_INTERVAL_INTERRUPT,
    PCSAMP_INTERVAL_EXCEPTION,
    PCSAMP_INTERVAL_SYSTEM_CALL,
    PCSAMP_INTERVAL_MASKED,  /* it has no end block if the run ended first */
    PCSAMP_INTERVAL_RUNNING, /* a task had the CPU, which was awake; it has no blocks */
    /* Only in a trace, where a task's running takes in its halts. These have no blocks either. */
    PCSAMP_INTERVAL_IDLE,
    PCSAMP_INTERVAL_MARK,
    PCSAMP_INTERVAL_UNTRACED, /* the start of the run, whose `count` slices were overwritten */
    /* A CPU's last steps, which have no times. */
    PCSAMP_INTERVAL_LAST_EXCEPTION, /* the outermost first; `count` more are left out after it */
    PCSAMP_INTERVAL_UNDELIVERED,    /* if the machine was reset, this trap began a triple fault */
    PCSAMP_INTERVAL_LAST_PLACE,
    PCSAMP_INTERVAL_LAST_CALL /* of the block, from the end block; the latest comes first */
};

enum {
    PCSAMP_PAGE_FAULT = 14,
    PCSAMP_SOME_INTERRUPT = 256, /* for a vector that is not known */
    PCSAMP_TRACE_MAX = 1000000   /* slices */
};

enum pcsamp_outside_flag {
    PCSAMP_OUTSIDE_EXACT = 1 << 0,       /* every instruction was counted */
    PCSAMP_OUTSIDE_NO_CLOCK = 1 << 1,    /* QEMU hid its clock: times count instructions; no idle */
    PCSAMP_OUTSIDE_NO_RINGS = 1 << 2,    /* QEMU hid its registers: no block is flagged a user's */
    PCSAMP_OUTSIDE_WALL_CLOCK = 1 << 3,  /* cannot repeat: QEMU ran on the wall clock */
    PCSAMP_OUTSIDE_DISK = 1 << 4,        /* may not repeat: a disk took the host's time */
    PCSAMP_OUTSIDE_INPUT = 1 << 5,       /* may not repeat: the guest could read the console */
    PCSAMP_OUTSIDE_NOT_STARTED = 1 << 6, /* the code that starts the recording has not run yet */
    PCSAMP_OUTSIDE_NOT_STOPPED = 1 << 7, /* likewise the code that was to stop it */
    PCSAMP_OUTSIDE_INTERRUPTED = 1 << 8, /* version 2's: the host ended it in mid-work */
    PCSAMP_OUTSIDE_AT_WORK = 1 << 9,     /* when the run ended, recording was on and a CPU awake */
    PCSAMP_OUTSIDE_STOPPED = 1 << 10,    /* by then, an option or PCsamp_off had turned it off */
    PCSAMP_OUTSIDE_ONLY = 1 << 11,       /* only one function and its callees, in the run's time */
    PCSAMP_OUTSIDE_TRACED = 1 << 12,
    PCSAMP_OUTSIDE_FROM_RESET = 1 << 14, /* it has the firmware and the boot loader too */
    PCSAMP_OUTSIDE_NO_PROGRAM = 1 << 15, /* so far, none of the program has run */
    PCSAMP_OUTSIDE_INTERVALS = 1 << 16   /* the recorder timed traps, and with rings all kinds */
};

/* Times are nanoseconds of the guest's clock, which count only while recording is on. */
struct pcsamp_outside_run {
    uint64_t flags;
    uint64_t bits;   /* of the machine: 32 or 64 */
    uint64_t period; /* the mean number of instructions between samples; 0 if exact */
    uint64_t elapsed;
    uint64_t instruction_time; /* 0 if it is not fixed */
};

struct pcsamp_outside_cpu {
    uint64_t cpu;
    uint64_t weight; /* of all its counts of event 0 so far */
    uint64_t instructions;
    uint64_t idle; /* a time */
};

#endif
