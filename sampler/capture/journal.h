/* Packets that the program's own calls leave for the capture: labels, and loads of code.
 * They are stored encoded, so that a dump, a stream and `pcsamp pull` only have to copy them. */
#ifndef PCSAMP_JOURNAL_H
#define PCSAMP_JOURNAL_H

#include "format/capture.h"

/* A packet being written. Its writer holds pcsamp_lock; the tick sees it once it is committed. */
struct pcsamp_entry {
    struct pcsamp_journal *journal;
    pcsamp_word length;
};

/* The size is a power of two. */
void pcsamp_journal_open(struct pcsamp_journal *journal, char *text, pcsamp_word size);

struct pcsamp_entry pcsamp_entry_begin(struct pcsamp_journal *journal, pcsamp_word kind);
void pcsamp_entry_number(struct pcsamp_entry *entry, pcsamp_word number);
void pcsamp_entry_text(struct pcsamp_entry *entry, const void *bytes, pcsamp_word count);
/* Returns 0, or PCSAMP_ERROR_FULL and leaves the journal as it was. */
int pcsamp_entry_commit(struct pcsamp_entry *entry);

/* The length of a string, but no more than the limit. */
pcsamp_word pcsamp_text_length(const char *text, pcsamp_word limit);

#endif
