#include "code/code_hooks.h"

#include "record/recorder.h"
#include "record/records.h"
#include "x86/x86.h"

struct pcsamp_moving pcsamp_moving;

static void stamp_sample(const struct pcsamp_record *record, const pcsamp_word *callers,
                         pcsamp_word stamp[2])
{
    stamp[0] = pcsamp_moving.epoch;
    stamp[1] = pcsamp_moving.windows_under ? pcsamp_moving.windows_under(record, callers) : 0;
}

static void reset(void)
{
    if (pcsamp_moving.reset_code)
        pcsamp_moving.reset_code();
    if (pcsamp_moving.reset_remaps)
        pcsamp_moving.reset_remaps();
}

void pcsamp_moving_begin(void)
{
    static const struct pcsamp_code_hooks hooks = {stamp_sample, reset};

    pcsamp_code_hooks = &hooks;
    pcsamp_want_records();
}

void pcsamp_table_open(unsigned place, pcsamp_word kind, void *rows, pcsamp_word size,
                       pcsamp_word row_count)
{
    struct pcsamp_table *table = &pcsamp_image.tables[place];

    table->kind = kind;
    table->rows = (pcsamp_word)rows;
    table->row_words = size / sizeof(pcsamp_word);
    compiler_barrier();
    table->row_count = row_count;
}
