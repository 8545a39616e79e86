#include "record/settings.h"

#define DEFAULT_HPET       0xfed00000
#define DEFAULT_IO_APIC    0xfec00000
#define DEFAULT_LOCAL_APIC 0xfee00000

enum {
    DEFAULT_RATE = 5500,
    DEFAULT_VECTOR_BASE = 0x20
};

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

void pcsamp_fill_in(PCsamp_config *config, const struct pcsamp_session *session)
{
    if (session)
        obey_session(config, session);
    if (!config->rate && config->clock != PCSAMP_CLOCK_EXTERNAL)
        config->rate = DEFAULT_RATE;
    if (!config->cpus)
        config->cpus = 1;
    if (!config->vector_base)
        config->vector_base = DEFAULT_VECTOR_BASE;
    if (!config->hpet)
        config->hpet = (volatile void *)DEFAULT_HPET;
    if (!config->io_apic)
        config->io_apic = (volatile void *)DEFAULT_IO_APIC;
    if (!config->local_apic)
        config->local_apic = (volatile void *)DEFAULT_LOCAL_APIC;
}
