/* No clock of ours: the kernel calls PCsamp_sample. */
#include "clock/clock.h"

static int make_plan(__attribute__((unused)) const PCsamp_config *config, struct pcsamp_plan *plan)
{
    plan->hz = 0;
    plan->period = plan->longest = 1;
    plan->is_fixed = 0;
    return 0;
}

static int start(__attribute__((unused)) const PCsamp_config *config,
                 __attribute__((unused)) const struct pcsamp_plan *plan)
{
    return 0;
}

static enum pcsamp_loss stop(void)
{
    return PCSAMP_LOSS_NONE;
}

const struct pcsamp_clock pcsamp_external_clock = {PCSAMP_CLOCK_EXTERNAL, make_plan, start, stop};
