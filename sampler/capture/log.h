/* One CPU's queue of records. Only that CPU adds to it, and only a stream's sender takes from it,
 * so it needs no lock. */
#ifndef PCSAMP_LOG_H
#define PCSAMP_LOG_H

#include "format/capture.h"

/* No record will be longer than `longest` bytes, and the size is more than three times that. */
void pcsamp_log_open(struct pcsamp_log *log, pcsamp_word start, pcsamp_word size,
                     pcsamp_word longest);

static inline struct pcsamp_record *pcsamp_record_at(pcsamp_word position)
{
    return (struct pcsamp_record *)position;
}

static inline pcsamp_word pcsamp_log_after(const struct pcsamp_log *log, pcsamp_word position)
{
    position += pcsamp_record_bytes(pcsamp_record_at(position));
    return position < log->wrap ? position : log->start;
}

/* Whether a record of the longest kind can be written at `next`. */
static inline int pcsamp_log_has_room(const struct pcsamp_log *log, pcsamp_word longest)
{
    pcsamp_word oldest = log->oldest;

    if (oldest > log->next)
        return oldest - log->next > longest;
    return oldest != log->start || log->next + longest < log->wrap;
}

static inline void pcsamp_log_overwrite_oldest(struct pcsamp_log *log)
{
    log->account.overwritten = pcsamp_record_at(log->oldest)->index + 1;
    log->oldest = pcsamp_log_after(log, log->oldest);
}

/* Whether half of the log or more lies between the position and `next`. */
int pcsamp_log_is_filling(const struct pcsamp_log *log, pcsamp_word position);

#endif
