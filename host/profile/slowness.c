#include "profile/slowness.h"

#include <math.h>

#define SLOW 0.5 /* cycles for each instruction: twice the least */

/* Parts of the cycles. Slow code stalls for half of them or more, often for three reasons. */
#define LEAST_STALL   0.15
#define LEAST_POLLING 0.3

static const struct {
    const char *event, *words;
    double least;
} reasons[] = {{"polling_cycles", POLLING, LEAST_POLLING},
               {"memory_cycles", "memory", LEAST_STALL},
               {"branch_cycles", "mispredicted branches", LEAST_STALL},
               {"dependency_cycles", "dependent instructions", LEAST_STALL},
               {"io_cycles", "I/O", LEAST_STALL},
               {"serial_cycles", "serialising", LEAST_STALL}};

double cycles_per_instruction(const Profile *profile, const guint64 *values)
{
    if (!profile->cycles || !profile->instructions || !values[profile->instructions->index])
        return NAN;
    return (double)values[profile->cycles->index] / (double)values[profile->instructions->index];
}

const char *why_slow(const Profile *profile, const guint64 *values)
{
    /* Polling is told however fast it runs. */
    gsize count = cycles_per_instruction(profile, values) >= SLOW ? G_N_ELEMENTS(reasons) : 1;
    const char *words = NULL;

    if (!profile->cycles)
        return NULL;

    double cycles = (double)values[profile->cycles->index], most = 0;
    for (gsize i = 0; i < count; i++) {
        const Event *event = profile_event_named(profile, reasons[i].event);
        double own = event ? (double)values[event->index] : 0;

        if (own > most && own > reasons[i].least * cycles) {
            most = own;
            words = reasons[i].words;
        }
    }
    return words;
}

bool event_is_reason(const Event *event)
{
    return event->is_estimated && g_str_has_suffix(event->name, "_" CYCLES_EVENT);
}
