/* The PIT on IRQ0: the core's clock, at any rate and vector, and with a fixed period if asked. */
#include "x86/pit.h"
#include "clock/clock.h"
#include "x86/pic.h"

enum {
    /* A fixed period does not wait for a long tick, which could leave the program no time. */
    HIGHEST_BUSY_FIXED_RATE = 20000,
    TICKS_BETWEEN_TIMINGS = 16
};

static int make_plan(const PCsamp_config *config, struct pcsamp_plan *plan)
{
    int error = pcsamp_plan_period(config, plan, PIT_HZ, PIT_LONGEST - 1);
    int is_busy = config->depth || config->stream;

    if (config->fixed_period && is_busy && config->rate > HIGHEST_BUSY_FIXED_RATE)
        return PCSAMP_ERROR_RATE;
    return error;
}

static pcsamp_handler *rearm_random(void)
{
    pit_load(pcsamp_next_period());
    port_write(PIC_COMMAND, PIC_END_OF_IRQ);
    return 0;
}

static int time_some_ticks(__attribute__((unused)) unsigned pc)
{
    if (pcsamp_ring.next % TICKS_BETWEEN_TIMINGS == 0)
        pcsamp_note_delay(PIT_LONGEST - pit_count());
    return 1;
}

static pcsamp_handler *rearm_fixed(void)
{
    port_write(PIC_COMMAND, PIC_END_OF_IRQ);
    return 0;
}

static int shared_sample_due(__attribute__((unused)) unsigned pc)
{
    return pcsamp_shared_pit_due();
}

static int start(const PCsamp_config *config, const struct pcsamp_plan *plan)
{
    struct pcsamp_running_clock *running = &pcsamp_running_clock;
    int is_shared = pcsamp_pit_start(config->vector_base);

    if (is_shared < 0)
        return is_shared;
    if (is_shared) {
        running->sample_due = shared_sample_due;
        running->rearm = pcsamp_shared_pit_rearm;
    } else if (plan->is_fixed) {
        port_write(PIT_CONTROL, PIT_PERIODIC);
        pit_load(plan->period);
        pcsamp_pic_drop_pending(PIC_COMMAND, 0); /* the change of mode raises the line */
        running->rearm = rearm_fixed;
    } else {
        running->sample_due = time_some_ticks;
        running->rearm = rearm_random;
        running->is_as_in_core = 1;
    }
    return 0;
}

static enum pcsamp_loss stop(void)
{
    /* The core's stop expects a one-shot. A count above our period means the program set it. */
    if (pcsamp_running_clock.rearm == rearm_fixed && (pit_status() & PIT_SETTING) == PIT_PERIODIC &&
        pit_count() <= pcsamp_periods.shortest) {
        port_write(PIT_CONTROL, PIT_ONE_SHOT);
        pit_load(pcsamp_periods.shortest);
    }
    return pcsamp_pit_stop() ? PCSAMP_LOSS_NONE : PCSAMP_LOSS_TAKEN;
}

const struct pcsamp_clock pcsamp_pit_clock = {PCSAMP_CLOCK_PIT, make_plan, start, stop};
