#include "capture/log.h"

void pcsamp_log_open(struct pcsamp_log *log, pcsamp_word start, pcsamp_word size,
                     pcsamp_word longest)
{
    log->start = log->oldest = log->next = start;
    log->wrap = start + size - longest;
}

void pcsamp_log_overwrite_oldest(struct pcsamp_log *log)
{
    log->account.overwritten = pcsamp_record_at(log->oldest)->index + 1;
    log->oldest = pcsamp_log_after(log, log->oldest);
}

int pcsamp_log_is_filling(const struct pcsamp_log *log, pcsamp_word position)
{
    pcsamp_word size = log->wrap - log->start, next = log->next;

    return (next >= position ? next - position : size - (position - next)) >= size / 2;
}
