#include "recorder.h"

#include "account.h"
#include "log.h"
#include "sender.h"
#include "settings.h"
#include "unwind.h"

enum {
    CS_RING = 3,
    STAMP_WORDS = 2,
    DEFAULT_BUFFER_WORDS = 40 * 1024, /* as many samples without stacks as the core's ring */
    PATIENCE = 1 << 20
};

/* `pcsamp pull` knows the ring by format.h, which the core does not include. */
_Static_assert(sizeof(struct pcsamp_ring) == sizeof(struct pcsamp_ring_image), "the ring's layout");

const struct pcsamp_code_hooks *pcsamp_code_hooks;
volatile pcsamp_word pcsamp_ticks_seen;
unsigned short pcsamp_tasks[PCSAMP_CPU_MAX], pcsamp_mark;

static pcsamp_word default_buffer[DEFAULT_BUFFER_WORDS];
static pcsamp_word longest_record, most_records;
static int wants_records;
static volatile pcsamp_word held, recording[PCSAMP_CPU_MAX];

void pcsamp_recorder_reset(void)
{
    const PCsamp_config *config = &pcsamp_settings;
    pcsamp_word start = (pcsamp_word)(config->buffer ? config->buffer : default_buffer);
    pcsamp_word size = config->buffer ? config->buffer_size : sizeof default_buffer;
    pcsamp_word padding = -start & 3, share = (size - padding) / config->cpus & ~3U;

    longest_record = sizeof(struct pcsamp_record) + 4 * (STAMP_WORDS + config->depth);
    most_records = config->buffer ? ~0U : PCSAMP_RING_SIZE;
    for (unsigned cpu = 0; cpu < config->cpus; cpu++) {
        struct pcsamp_cpu_account *account = &pcsamp_image.logs[cpu].account;

        pcsamp_log_open(&pcsamp_image.logs[cpu], start + padding + cpu * share, share,
                        longest_record);
        for (unsigned i = 0; i < sizeof *account / sizeof(pcsamp_word); i++)
            ((volatile pcsamp_word *)account)[i] = 0;
        account->cpu = cpu;
    }
    wants_records = config->depth || config->stream || config->buffer || config->cpus > 1 ||
                    pcsamp_code_hooks || pcsamp_image.journals[PCSAMP_JOURNAL_LABELS].next;
    pcsamp_account_reset();
}

static void keep_records(void)
{
    wants_records = 1;
    pcsamp_core.plain = 0;
}

int pcsamp_wants_records(void)
{
    return wants_records;
}

void pcsamp_want_records(void)
{
    pcsamp_prepare();
    keep_records();
}

int pcsamp_recorder_hold(int hold)
{
    int was_held = (int)exchange(&held, (pcsamp_word)hold);

    for (unsigned cpu = 0; hold && cpu < pcsamp_settings.cpus; cpu++)
        for (unsigned tries = 0; recording[cpu] && tries < PATIENCE; tries++)
            relax();
    return was_held;
}

unsigned pcsamp_this_task(void)
{
    unsigned cpu = pcsamp_this_cpu();

    return cpu < PCSAMP_CPU_MAX ? pcsamp_tasks[cpu] : 0;
}

/* A ring gives up its oldest records. A stream must not, so it gives up the new one. */
static int make_room(struct pcsamp_log *log, pcsamp_word index)
{
    if (pcsamp_settings.stream) {
        int has_room = pcsamp_log_has_room(log, longest_record);
        log->account.dropped += !has_room;
        return has_room;
    }
    if (log->oldest != log->next && index - pcsamp_record_at(log->oldest)->index >= most_records)
        pcsamp_log_overwrite_oldest(log);
    while (!pcsamp_log_has_room(log, longest_record))
        pcsamp_log_overwrite_oldest(log);
    return 1;
}

static void store(unsigned cpu, pcsamp_word index, const struct pcsamp_interrupted *interrupted)
{
    struct pcsamp_log *log = &pcsamp_image.logs[cpu];
    const struct pcsamp_code_hooks *code = pcsamp_code_hooks;

    if (!make_room(log, index))
        return;

    struct pcsamp_record *record = pcsamp_record_at(log->next);
    pcsamp_word *callers = record->rest + (code ? STAMP_WORDS : 0);
    record->index = index;
    record->pc = interrupted->eip;
    record->task = pcsamp_tasks[cpu];
    record->mark = pcsamp_mark;
    record->flags = (unsigned short)((interrupted->cs & CS_RING ? PCSAMP_SAMPLE_USER : 0) |
                                     (code ? PCSAMP_RECORD_HAS_CODE : 0));
    record->depth = (unsigned short)pcsamp_settings.depth;
    if (record->depth)
        pcsamp_unwind(interrupted, record, callers);
    if (code)
        code->stamp(record, callers, record->rest);
    compiler_barrier();
    log->next = pcsamp_log_after(log, log->next);
}

/* Out of line, so that its frame is gone before the stream needs the stack. */
__attribute__((noinline)) static void take_sample(unsigned cpu, const PCsamp_registers *registers,
                                                  const unsigned *scratch)
{
    struct pcsamp_interrupted interrupted = {registers->eip, registers->cs, registers->esp,
                                             registers->ebp, scratch};
    struct pcsamp_cpu_account *account = &pcsamp_image.logs[cpu].account;
    pcsamp_word index = account->taken;

    /* The first CPU's PCs go to the core's ring as well, which the histogram prints. */
    if (cpu == 0) {
        index = pcsamp_ring_taken();
        pcsamp_ring_add(registers->eip);
    }
    account->taken = index + 1;
    if (registers->cs & CS_RING)
        keep_records();
    if (wants_records)
        store(cpu, index, &interrupted);
}

void pcsamp_record(const PCsamp_registers *registers, const unsigned *scratch)
{
    pcsamp_word began = pcsamp_now();
    unsigned cpu = pcsamp_this_cpu();

    pcsamp_ticks_seen++;
    if (cpu == PCSAMP_CPU_MAX || exchange(&recording[cpu], 1))
        return;
    if (!held) {
        struct pcsamp_cpu_account *account = &pcsamp_image.logs[cpu].account;

        take_sample(cpu, registers, scratch);
        began = pcsamp_charge(&account->recording, began);
        if (cpu == 0 && pcsamp_settings.stream) {
            pcsamp_stream_tick();
            pcsamp_charge(&account->sending, began);
        }
    }
    recording[cpu] = 0;
}

PCSAMP_CALL void PCsamp_sample(const PCsamp_registers *registers)
{
    pcsamp_word eflags = disable_interrupts();

    if (pcsamp_ring.left == 0)
        pcsamp_ring.left = PCSAMP_RING_SIZE;
    /* Getting ready takes too long for a timer handler, and the ring needs none. */
    if (registers && pcsamp_image.magic)
        pcsamp_record(registers, 0);
    else if (registers && !held)
        pcsamp_ring_add(registers->eip);
    write_eflags(eflags);
}
