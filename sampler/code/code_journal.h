/* The bounded store of packets about generated code. When it fills, the events that no kept sample
 * can need give way to a list of what they left, and the methods that are gone are dropped. */
#ifndef PCSAMP_CODE_JOURNAL_H
#define PCSAMP_CODE_JOURNAL_H

#include "capture/journal.h"
#include "format/capture.h"

/* As the journal fills, it refuses these from the last to the first. */
enum code_need {
    NEED_UNLOAD, /* which is the way to make room */
    NEED_NAME,
    NEED_DETAIL /* bytes and lines */
};

/* These two are for the holder of pcsamp_lock, or for when sampling is off. */
void pcsamp_code_journal_open(void);
/* Leaves all that a new capture must know about the code that is live. */
void pcsamp_code_journal_restart(void);

/* Takes pcsamp_lock, having made room if it can for a packet with this many numbers and bytes of
 * text. Returns whether there is room, and sets what to give pcsamp_unlock. */
int pcsamp_code_journal_lock(enum code_need need, pcsamp_word numbers, pcsamp_word bytes,
                             pcsamp_word *eflags);

/* Begins a packet about the event. */
struct pcsamp_entry pcsamp_code_entry(pcsamp_word kind, const struct pcsamp_code_event *event);

#endif
