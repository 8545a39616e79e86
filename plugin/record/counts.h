/* An exact profile: how often each block ran under each context, on one CPU. */
#ifndef PLUGIN_COUNTS_H
#define PLUGIN_COUNTS_H

#include "plugin/record/output.h"

typedef struct {
    const Block *block;
    Context *context;
    Task *task;
    const Labels *labels;
    unsigned instructions; /* all of the block's, unless it was left early */
    bool has_faulted;      /* told only of a block that was left early, or has one instruction */
} CountKey;

typedef struct Count {
    CountKey key;
    uint64_t runs, calls;
    struct Count *next[2];      /* those of whole blocks that came after it last */
    uint64_t timed_until;       /* with --cycles: all runs up to this one are timed */
    uint64_t fetched;           /* the model's `fetches` after its block was last fetched */
    struct Count *shortcuts[2]; /* those that its block's shortcuts have led to; or NULL */
    const Block *callee;        /* that its block called last; or NULL */
    Context *callee_context;
    struct Estimates *estimates; /* since they were last sent; or NULL */
    uint64_t runs_sent, calls_sent;
    bool is_stale; /* no runs have been sent since the last sweep */
} Count;

typedef struct {
    Count *latest;  /* or NULL */
    Count *running; /* with --cycles: that of the running block, should it run whole; or NULL */
    Count *rows;
    Count **table; /* open addressing, at most half full */
    size_t capacity, size;
    size_t kept; /* by the last sweep */
} Counts;

/* For a whole block. NULL unless it has come after the latest before. */
Count *counts_find_next(const Counts *counts, const CountKey *key);
void counts_add_again(Counts *counts, Count *count, bool is_call);
void counts_add(Counts *counts, const CountKey *key, bool is_call);
/* Sends what has been added since the last time, and returns how many instructions that is. Any
 * thread may, with the lock. */
uint64_t counts_send(Counts *counts, const Span *span);
void counts_forget(Counts *counts);
/* Tasks end and code is replaced, so counts fall out of use. Only the CPU's own thread may sweep
 * those out, with the lock, and straight after they have been sent. */
bool counts_need_sweep(const Counts *counts);
void counts_sweep(Counts *counts);

#endif
