#include "clock.h"

#include "apic.h"
#include "nmi.h"
#include "recorder.h"
#include "session.h"
#include "settings.h"
#include "x86.h"

enum {
    /* A fixed period does not wait for a long tick, which could leave the program no time. */
    HIGHEST_BUSY_FIXED_RATE = 20000,
    TRIAL_POLLS = 1 << 21, /* a port access each: far more than the longest period */
    SEED_SCRAMBLER = 0x1e3779b9
};

static int start_external(void)
{
    pcsamp_core.period = 0;
    return 0;
}

static void stop_external(void)
{
}

const struct pcsamp_clock pcsamp_external_clock = {start_external, stop_external};

void pcsamp_set_clock(void)
{
    static const struct pcsamp_clock *const clocks[] = {
        [PCSAMP_CLOCK_DEFAULT] = &pcsamp_pit_clock,
        [PCSAMP_CLOCK_PIT] = &pcsamp_pit_clock,
        [PCSAMP_CLOCK_RTC] = &pcsamp_rtc_clock,
        [PCSAMP_CLOCK_NMI] = &pcsamp_hpet_nmi_clock,
        [PCSAMP_CLOCK_HPET_NMI] = &pcsamp_hpet_nmi_clock,
        [PCSAMP_CLOCK_PIT_NMI] = &pcsamp_pit_nmi_clock,
        [PCSAMP_CLOCK_RTC_NMI] = &pcsamp_rtc_nmi_clock,
        [PCSAMP_CLOCK_EXTERNAL] = &pcsamp_external_clock};
    const PCsamp_config *config = &pcsamp_settings;

    pcsamp_core.clock = clocks[config->clock];
    pcsamp_core.rate = config->rate;
    pcsamp_core.fixed_period = config->fixed_period || config->clock == PCSAMP_CLOCK_RTC ||
                               config->clock == PCSAMP_CLOCK_RTC_NMI;
    pcsamp_core.vector_base = config->vector_base;
    pcsamp_core.random = config->seed * SEED_SCRAMBLER;
    pcsamp_count_cpus(config->cpus);
}

static int comes_through_pic(void)
{
    return pcsamp_core.clock == &pcsamp_pit_clock || pcsamp_core.clock == &pcsamp_rtc_clock;
}

int pcsamp_check_clock(void)
{
    const PCsamp_config *config = &pcsamp_settings;

    pcsamp_nmi_release_vector();
    if (!comes_through_pic())
        return 0;
    if (config->cpus > 1)
        return PCSAMP_ERROR_CPUS;
    if (config->fixed_period && (config->depth || config->stream) &&
        config->rate > HIGHEST_BUSY_FIXED_RATE)
        return PCSAMP_ERROR_RATE;
    return pcsamp_apic_blocks_pic() ? PCSAMP_ERROR_DEAD_CLOCK : 0;
}

static int await_tick(pcsamp_word seen)
{
    for (unsigned polls = 0; polls < TRIAL_POLLS; polls++) {
        if (pcsamp_ticks_seen != seen)
            return 0;
        port_read(PIC_MASK);
    }
    return PCSAMP_ERROR_DEAD_CLOCK;
}

/* The recorder is held, so these ticks are only counted. A caller with interrupts off keeps them
 * off, and so a maskable clock has to be taken on trust. */
static int try_clock(int clock)
{
    pcsamp_word eflags = disable_interrupts(), seen = pcsamp_ticks_seen;
    unsigned clock_taken = pcsamp_core.clock_taken;

    pcsamp_settings.clock = clock;
    pcsamp_set_clock();
    pcsamp_core.plain = 0;

    int error = pcsamp_check_clock();
    if (!error && (error = pcsamp_core.clock->start()) == 0) {
        write_eflags(eflags);
        if (comes_through_pic() ? eflags & EFLAGS_INTERRUPTS : clock != PCSAMP_CLOCK_EXTERNAL)
            error = await_tick(seen);
        disable_interrupts();
        pcsamp_core.clock->stop();
    }
    pcsamp_core.clock_taken = clock_taken;
    pcsamp_set_clock(); /* the draws begin again, however many the trial made */
    write_eflags(eflags);
    return error;
}

static int try_nmi_clocks(void)
{
    int error = PCSAMP_ERROR_NO_CLOCK;

    for (int clock = PCSAMP_CLOCK_HPET_NMI; clock <= PCSAMP_CLOCK_RTC_NMI; clock++) {
        int outcome = try_clock(clock);

        if (outcome == 0)
            return 0;
        if (outcome != PCSAMP_ERROR_NO_CLOCK)
            error = outcome;
    }
    return error;
}

int pcsamp_choose_clock(void)
{
    switch (pcsamp_settings.clock) {
    case PCSAMP_CLOCK_DEFAULT:
        if (pcsamp_settings.cpus > 1)
            return try_nmi_clocks();
        return pcsamp_session() && try_nmi_clocks() == 0 ? 0 : try_clock(PCSAMP_CLOCK_PIT);
    case PCSAMP_CLOCK_NMI:
        return try_nmi_clocks();
    default:
        return try_clock(pcsamp_settings.clock);
    }
}
