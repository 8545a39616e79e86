#include "period.h"

#include "settings.h"

enum {
    SHORTEST_NMI_HZ = 500000, /* a comparator must not be passed before it is written */
    SHORTEST_MEAN = 3         /* counts, for there to be a choice */
};

unsigned pcsamp_clock_hz;
static unsigned longest_period, shortening;

/* From half the mean to one and a half times it. An NMI's range is wider, from almost nothing: an
 * interrupt that had to wait for our tick runs straight after it, and must have its chance. */
static void spread_periods(void)
{
    unsigned period = pcsamp_core.period, least = period / 4 + SHORTEST_MEAN;
    unsigned mean = period > least + shortening ? period - shortening : least;
    unsigned reach = (mean - 1) / 2, margin = pcsamp_clock_hz / SHORTEST_NMI_HZ;

    if (pcsamp_settings.clock >= PCSAMP_CLOCK_NMI && mean > 2 * margin &&
        mean <= longest_period / 2)
        reach = mean - margin;
    pcsamp_core.shortest = mean - reach;
    pcsamp_core.spread = 2 * reach + 1;
}

void pcsamp_set_fixed_period(unsigned clock_hz, unsigned period)
{
    pcsamp_clock_hz = clock_hz;
    pcsamp_core.rate = (clock_hz + period / 2) / period;
    pcsamp_core.period = pcsamp_core.shortest = period;
    pcsamp_core.spread = 1;
}

int pcsamp_set_period(unsigned clock_hz, unsigned longest)
{
    unsigned period = (clock_hz + pcsamp_settings.rate / 2) / pcsamp_settings.rate;

    if (period + (pcsamp_settings.fixed_period ? 0 : period / 2) > longest)
        return PCSAMP_ERROR_RATE;
    longest_period = longest;
    pcsamp_set_fixed_period(clock_hz, period);
    if (!pcsamp_settings.fixed_period)
        spread_periods();
    return 0;
}

void pcsamp_shorten_periods(unsigned counts)
{
    shortening = counts;
    if (counts)
        spread_periods();
}
