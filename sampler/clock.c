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

static int start_pit(void)
{
    const PCsamp_config *config = &pcsamp_settings;
    int is_busy = config->depth || config->stream;

    if (config->fixed_period && is_busy && config->rate > HIGHEST_BUSY_FIXED_RATE)
        return PCSAMP_ERROR_RATE;

    int error = pcsamp_set_period(PIT_HZ, PIT_LONGEST - 1);
    return error ? error : pcsamp_pit_start();
}

static int start_external(void)
{
    pcsamp_clock_hz = 0;
    return 0;
}

static void stop_external(void)
{
}

static const struct pcsamp_clock *chosen_clock(void)
{
    static const struct pcsamp_clock pit = {start_pit, pcsamp_pit_stop};
    static const struct pcsamp_clock external = {start_external, stop_external};
    static const struct pcsamp_clock *const clocks[] = {
        [PCSAMP_CLOCK_PIT] = &pit,
        [PCSAMP_CLOCK_RTC] = &pcsamp_rtc_clock,
        [PCSAMP_CLOCK_HPET_NMI] = &pcsamp_hpet_nmi_clock,
        [PCSAMP_CLOCK_PIT_NMI] = &pcsamp_pit_nmi_clock,
        [PCSAMP_CLOCK_RTC_NMI] = &pcsamp_rtc_nmi_clock,
        [PCSAMP_CLOCK_EXTERNAL] = &external};

    return clocks[pcsamp_settings.clock];
}

void pcsamp_set_clock(void)
{
    pcsamp_core.vector_base = pcsamp_settings.vector_base;
    pcsamp_core.random = pcsamp_settings.seed * SEED_SCRAMBLER;
    if (pcsamp_settings.clock == PCSAMP_CLOCK_EXTERNAL)
        pcsamp_core.rate = pcsamp_settings.rate;
    if (pcsamp_settings.clock == PCSAMP_CLOCK_PIT)
        pcsamp_set_period(PIT_HZ, PIT_LONGEST - 1); /* to be reported even if it will not start */
    pcsamp_count_cpus(pcsamp_settings.cpus);
}

static int comes_through_pic(void)
{
    return pcsamp_settings.clock == PCSAMP_CLOCK_PIT || pcsamp_settings.clock == PCSAMP_CLOCK_RTC;
}

int pcsamp_clock_start(void)
{
    if (comes_through_pic()) {
        if (pcsamp_settings.cpus > 1)
            return PCSAMP_ERROR_CPUS;
        if (pcsamp_apic_blocks_pic())
            return PCSAMP_ERROR_DEAD_CLOCK;
        pcsamp_nmi_release_vector();
    }
    return chosen_clock()->start();
}

void pcsamp_clock_stop(void)
{
    chosen_clock()->stop();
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
    unsigned char clock_taken = pcsamp_core.clock_taken;

    pcsamp_settings.clock = clock;
    pcsamp_set_clock();
    pcsamp_core.plain = 0;

    int error = pcsamp_clock_start();
    if (!error) {
        write_eflags(eflags);
        if (comes_through_pic() ? eflags & EFLAGS_INTERRUPTS : clock != PCSAMP_CLOCK_EXTERNAL)
            error = await_tick(seen);
        disable_interrupts();
        pcsamp_clock_stop();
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
        return pcsamp_session && try_nmi_clocks() == 0 ? 0 : try_clock(PCSAMP_CLOCK_PIT);
    case PCSAMP_CLOCK_NMI:
        return try_nmi_clocks();
    default:
        return try_clock(pcsamp_settings.clock);
    }
}
