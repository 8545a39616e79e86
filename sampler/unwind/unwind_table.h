/* Finding an address's rule in the unwind table, through a cache that all CPUs share. */
#ifndef PCSAMP_UNWIND_TABLE_H
#define PCSAMP_UNWIND_TABLE_H

#include "format/unwind.h"
#include "x86/x86.h"

/* Takes the table, or the linked-in one for null. Blocks that were made for other code than is
 * there now give PCSAMP_RULE_NONE; returns how many those are. */
unsigned pcsamp_unwind_table_open(const void *table);

/* Null without a table. */
extern const struct pcsamp_unwind_rule *pcsamp_unwind_rules;

enum {
    UNWIND_CACHE_ENTRIES = 1024
};

/* An entry is a caller XOR its rule's number. The index fixes the caller's low bits, so one word
 * holds both key and value, and needs no lock. */
extern pcsamp_word pcsamp_unwind_cache[UNWIND_CACHE_ENTRIES];

/* UNWIND_CACHE_ENTRIES or more if the cache does not have it. */
static inline pcsamp_word cached_rule(pcsamp_word caller)
{
    return pcsamp_unwind_cache[caller % UNWIND_CACHE_ENTRIES] ^ caller;
}

/* The number of the rule at caller - 1, which goes into the cache. */
IN_REGISTERS pcsamp_word pcsamp_unwind_table_search(pcsamp_word caller);

#endif
