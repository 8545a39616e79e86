#include "settings.h"

#include "account.h"
#include "build.h"
#include "clock.h"
#include "memory.h"
#include "output.h"
#include "recorder.h"
#include "sender.h"
#include "session.h"
#include "unwind.h"

#define DEFAULT_HPET       0xfed00000
#define DEFAULT_IO_APIC    0xfec00000
#define DEFAULT_LOCAL_APIC 0xfee00000

enum {
    HIGHEST_RATE = 200000,
    SMALLEST_BUFFER = 4096, /* for each CPU */
    HIGHEST_VECTOR_BASE = 256 - 16,
    HIGHEST_PORT = 0xffff
};

PCsamp_config pcsamp_settings;
static const void *unwind_table;
static int clock_is_chosen, stacks_prepared;
static const PCsamp_config no_wishes;

/* Assignment could call memcpy. */
static void copy_config(PCsamp_config *to, const PCsamp_config *from)
{
    for (unsigned i = 0; i < sizeof *to; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
}

static void obey_session(PCsamp_config *config, const struct pcsamp_session *session)
{
    config->stream = 1;
    if (session->rate)
        config->rate = session->rate;
    if (session->clock)
        config->clock = (int)session->clock;
    if (session->seed)
        config->seed = session->seed;
    if (session->flags & PCSAMP_RUN_FIXED_PERIOD)
        config->fixed_period = 1;
    if (session->depth)
        config->depth = session->depth - 1;
    else if (!config->depth)
        config->depth = session->default_depth;
}

static void fill_in(PCsamp_config *config)
{
    if (pcsamp_session)
        obey_session(config, pcsamp_session);
    if (!config->rate && config->clock != PCSAMP_CLOCK_EXTERNAL)
        config->rate = PCSAMP_DEFAULT_RATE;
    if (!config->cpus)
        config->cpus = 1;
    if (!config->vector_base)
        config->vector_base = PCSAMP_DEFAULT_VECTOR_BASE;
    if (!config->hpet)
        config->hpet = (volatile void *)DEFAULT_HPET;
    if (!config->io_apic)
        config->io_apic = (volatile void *)DEFAULT_IO_APIC;
    if (!config->local_apic)
        config->local_apic = (volatile void *)DEFAULT_LOCAL_APIC;
}

static int check_buffer(const PCsamp_config *config)
{
    pcsamp_word start = (pcsamp_word)config->buffer, size = config->buffer_size;

    if (!start)
        return size ? PCSAMP_ERROR_ARGUMENT : 0;
    if (size / config->cpus < SMALLEST_BUFFER)
        return PCSAMP_ERROR_BUFFER;
    if (start + size < start || !pcsamp_memory_probe(start) ||
        !pcsamp_memory_probe(start + size - 1))
        return PCSAMP_ERROR_ARGUMENT;
    return 0;
}

static int check(const PCsamp_config *config)
{
    for (unsigned i = 0; i < sizeof config->reserved / sizeof *config->reserved; i++)
        if (config->reserved[i])
            return PCSAMP_ERROR_ARGUMENT;
    if (config->clock < 0 || config->clock > PCSAMP_CLOCK_EXTERNAL ||
        config->depth > PCSAMP_DEPTH_MAX || config->cpus > PCSAMP_CPU_MAX ||
        config->vector_base > HIGHEST_VECTOR_BASE || config->uart_port > HIGHEST_PORT ||
        config->stack_low > config->stack_high)
        return PCSAMP_ERROR_ARGUMENT;
    if (config->rate > HIGHEST_RATE)
        return PCSAMP_ERROR_RATE;
    if (config->cpus > 1 && !pcsamp_has_apic())
        return PCSAMP_ERROR_CPUS;

    int error = check_buffer(config);
    return error || pcsamp_session ? error : pcsamp_output_check(config);
}

/* Hands pcsamp_settings out to those who act on them. */
static void adopt(void)
{
    const PCsamp_config *config = &pcsamp_settings;
    struct pcsamp_run *run = &pcsamp_image.run;

    run->clock = (pcsamp_word)config->clock;
    run->rate_asked = config->rate;
    run->seed = config->seed;
    run->depth = config->depth;
    run->cpus = config->cpus;
    run->flags = (config->stream ? PCSAMP_RUN_STREAMED : 0U) |
                 (pcsamp_loaded_by_qemu ? PCSAMP_RUN_CLEAR_MEMORY : 0U) |
                 (pcsamp_session ? pcsamp_session->flags : 0);
    stacks_prepared = 0;
    pcsamp_recorder_reset();
    pcsamp_account_update();
}

/* With no configuration the core's own defaults stand, and a failure waits for PCsamp_on. */
static void prepare(void)
{
    int was_held = pcsamp_recorder_hold(1);

    if (pcsamp_ring.left == 0)
        pcsamp_ring.left = PCSAMP_RING_SIZE;
    pcsamp_find_session();
    pcsamp_memory_prepare();
    pcsamp_image.run.cycle_khz = pcsamp_measure_cycle_khz();

    if (pcsamp_session && (pcsamp_session->flags & PCSAMP_RUN_FROM_LOADER))
        pcsamp_identify_range(&pcsamp_image.build, pcsamp_session->code_start,
                              pcsamp_session->code_end);
    else
        pcsamp_identify_self(&pcsamp_image.build);
    fill_in(&pcsamp_settings);
    if (pcsamp_settings.clock == PCSAMP_CLOCK_DEFAULT)
        pcsamp_settings.clock = PCSAMP_CLOCK_PIT;
    pcsamp_set_clock();
    adopt();
    pcsamp_image.magic = PCSAMP_IMAGE_MAGIC;
    pcsamp_recorder_hold(was_held);
}

void pcsamp_prepare(void)
{
    if (pcsamp_image.magic)
        return;

    pcsamp_word eflags = pcsamp_lock(); /* the schedulers of several CPUs may all call at once */
    if (!pcsamp_image.magic)
        prepare();
    pcsamp_unlock(eflags);
}

/* Not sooner: a kernel may name its first task before it has an IDT, or has mapped its devices. */
static void choose_sessions_clock(void)
{
    int was_held = pcsamp_recorder_hold(1);

    pcsamp_settings.clock = (int)pcsamp_session->clock;
    clock_is_chosen = pcsamp_choose_clock() == 0;
    pcsamp_image.run.clock = (pcsamp_word)pcsamp_settings.clock;
    pcsamp_recorder_hold(was_held);
}

void pcsamp_prepare_to_start(void)
{
    const PCsamp_config *config = &pcsamp_settings;

    pcsamp_memory_prepare(); /* paging may have begun since */
    if (pcsamp_session && !clock_is_chosen)
        choose_sessions_clock();
    if (!config->depth || stacks_prepared)
        return;
    stacks_prepared = 1;
    if (pcsamp_unwind_prepare(unwind_table, config->stack_low, config->stack_high))
        pcsamp_image.run.flags |= PCSAMP_RUN_STALE_TABLE;
}

void pcsamp_use_unwind_table(const void *table)
{
    unwind_table = table;
}

static int try_settings(const PCsamp_config *config)
{
    static PCsamp_config earlier;

    copy_config(&earlier, &pcsamp_settings);
    copy_config(&pcsamp_settings, config);
    fill_in(&pcsamp_settings);
    pcsamp_memory_prepare();

    int error = check(&pcsamp_settings);
    if (!error)
        error = pcsamp_choose_clock();
    if (error) {
        copy_config(&pcsamp_settings, &earlier);
        pcsamp_set_clock();
    }
    return error;
}

PCSAMP_CALL int PCsamp_configure(const PCsamp_config *config)
{
    pcsamp_prepare();

    int resume = pcsamp_core.running;
    if (resume && !pcsamp_session_is_in_charge())
        return PCSAMP_ERROR_RUNNING;
    pcsamp_uninterrupted(pcsamp_stop);

    int was_held = pcsamp_recorder_hold(1);
    int error = try_settings(config ? config : &no_wishes);
    if (!error) {
        clock_is_chosen = 1;
        PCsamp_reset();
        pcsamp_output_choose(config ? config : &no_wishes);
        adopt();
    }
    pcsamp_recorder_hold(was_held);
    if (resume)
        pcsamp_uninterrupted(pcsamp_start);
    return error;
}
