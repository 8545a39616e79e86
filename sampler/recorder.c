#include "recorder.h"

#include "account.h"
#include "buffer.h"
#include "follow.h"
#include "log.h"
#include "sender.h"
#include "session.h"
#include "settings.h"
#include "unwind.h"

enum {
    CS_RING = 3,
    STAMP_WORDS = 2,
    TICKS_TO_LEARN_COST = 4,
    PATIENCE = 1 << 20
};

/* `pcsamp pull` knows the ring by format/capture.h, which the core does not include. */
_Static_assert(sizeof(struct pcsamp_ring) == sizeof(struct pcsamp_ring_image), "the ring's layout");

const struct pcsamp_code_hooks *pcsamp_code_hooks;
volatile pcsamp_word pcsamp_ticks_seen;
unsigned short pcsamp_mark;

/* By APIC id, since a kernel may run on more CPUs than it has configured, or not configured yet. */
static unsigned short tasks[PCSAMP_APIC_IDS];
static int tasks_need_id;

static pcsamp_word longest_record, most_records;
static int wants_records;
static volatile pcsamp_word held, recording[PCSAMP_CPU_MAX];

void pcsamp_recorder_reset(void)
{
    const PCsamp_config *config = &pcsamp_settings;
    pcsamp_word start = (pcsamp_word)(config->buffer ? config->buffer : pcsamp_default_buffer);
    pcsamp_word size = config->buffer ? config->buffer_size : pcsamp_default_buffer_size;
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

pcsamp_word pcsamp_records_that_fit(void)
{
    return (pcsamp_image.logs[0].wrap - pcsamp_image.logs[0].start) / longest_record;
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
    return tasks[tasks_need_id ? pcsamp_apic_id() : 0];
}

void pcsamp_set_task(unsigned short label)
{
    pcsamp_word eflags = disable_interrupts();

    if (!tasks_need_id)
        tasks_need_id = pcsamp_has_apic();
    tasks[tasks_need_id ? pcsamp_apic_id() : 0] = label;
    write_eflags(eflags);
}

/* Counts the sample. The first CPU's PCs also go to the core's ring, which the histogram prints. */
static pcsamp_word take_index(struct pcsamp_cpu_account *account, pcsamp_word pc)
{
    if (account->cpu == 0) {
        account->taken = pcsamp_ring_taken();
        pcsamp_ring_add(pc);
    }
    return account->taken++;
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

/* Null if this sample gets no record. This and the next are out of line, and run one after the
 * other, so that a tick stays within its 256 bytes of stack. */
__attribute__((noinline)) static struct pcsamp_record *
begin_record(struct pcsamp_log *log, const PCsamp_registers *registers)
{
    pcsamp_word index = take_index(&log->account, registers->eip);
    int is_user = (registers->cs & CS_RING) != 0;

    if (is_user)
        keep_records();
    if (!wants_records || !make_room(log, index))
        return 0;

    struct pcsamp_record *record = pcsamp_record_at(log->next);
    record->index = index;
    record->pc = registers->eip;
    record->task = (unsigned short)pcsamp_this_task();
    record->mark = pcsamp_mark;
    record->flags = (unsigned short)((is_user ? PCSAMP_SAMPLE_USER : 0) |
                                     (pcsamp_code_hooks ? PCSAMP_RECORD_HAS_CODE : 0));
    record->depth = (unsigned short)pcsamp_settings.depth;
    return record;
}

__attribute__((noinline)) static void add_callers(struct pcsamp_record *record,
                                                  const PCsamp_registers *registers,
                                                  const unsigned *scratch)
{
    struct pcsamp_interrupted interrupted = {registers->eip, registers->cs, registers->esp,
                                             registers->ebp, scratch};

    pcsamp_unwind(&interrupted, record,
                  record->rest + (record->flags & PCSAMP_RECORD_HAS_CODE ? STAMP_WORDS : 0));
}

static void take_sample(struct pcsamp_log *log, const PCsamp_registers *registers,
                        const unsigned *scratch)
{
    struct pcsamp_record *record = begin_record(log, registers);

    if (!record)
        return;
    if (record->depth)
        add_callers(record, registers, scratch);
    if (record->flags & PCSAMP_RECORD_HAS_CODE)
        pcsamp_code_hooks->stamp(record, record->rest + STAMP_WORDS, record->rest);
    compiler_barrier();
    log->next = pcsamp_log_after(log, log->next);
}

void pcsamp_record(const PCsamp_registers *registers, const unsigned *scratch)
{
    pcsamp_ticks_seen++;
    if (pcsamp_session && pcsamp_session->program_core && !held && !pcsamp_follow(pcsamp_session))
        return;

    pcsamp_word began = pcsamp_now();
    unsigned cpu = pcsamp_this_cpu();
    if (cpu == PCSAMP_CPU_MAX || exchange(&recording[cpu], 1))
        return;
    if (!held) {
        struct pcsamp_cpu_account *account = &pcsamp_image.logs[cpu].account;

        take_sample(&pcsamp_image.logs[cpu], registers, scratch);

        pcsamp_word recorded = pcsamp_charge(&account->recording, began);
        if (cpu == 0 && account->taken <= TICKS_TO_LEARN_COST)
            pcsamp_account_learn_cost(recorded - began);
        if (cpu == 0 && pcsamp_settings.stream) {
            pcsamp_stream_tick();
            pcsamp_charge(&account->sending, recorded);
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
