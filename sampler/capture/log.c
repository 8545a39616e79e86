#include "capture/log.h"

void pcsamp_log_open(struct pcsamp_log *log, pcsamp_word start, pcsamp_word size,
                     pcsamp_word longest)
{
    log->start = log->oldest = log->next = start;
    log->wrap = start + size - longest;
}

int pcsamp_log_is_filling(const struct pcsamp_log *log, pcsamp_word position)
{
    pcsamp_word size = log->wrap - log->start, next = log->next;

    return (next >= position ? next - position : size - (position - next)) >= size / 2;
}
