#include "record/follow.h"

#include "record/control.h"
#include "record/recorder.h"
#include "record/session.h"
#include "record/tick.h"

static const struct pcsamp_session *session;
static int is_on = 1, is_reset;

/* The ring only ever goes forward otherwise. */
static int was_reset(const volatile struct pcsamp_ring *ring)
{
    static pcsamp_word laps, place;
    pcsamp_word earlier_laps = laps, earlier_place = place, now = ring->next;

    if (session->ring_runs_backwards)
        now = PCSAMP_RING_ENTRIES - now;
    /* We may have interrupted it as it wraps. */
    if (now % PCSAMP_RING_ENTRIES == 0 && (ring->laps > 0 || place >= PCSAMP_RING_ENTRIES - 2))
        return 0;
    laps = ring->laps;
    place = now % PCSAMP_RING_ENTRIES;
    return laps < earlier_laps || (laps == earlier_laps && place < earlier_place);
}

static void follow(void)
{
    static int is_sampling = 1;

    if (is_sampling && (is_reset || !is_on)) {
        pcsamp_suspend();
        is_sampling = 0;
    }
    if (is_reset)
        pcsamp_forget();
    if (is_on && !is_sampling) {
        pcsamp_resume();
        is_sampling = 1;
    }
}

/* In the tick, before the sample. */
static int program_has_sampling_on(void)
{
    int was_on = is_on;

    if (pcsamp_recorder_is_held())
        return 0;
    is_on = *(const volatile unsigned char *)session->program_status;
    is_reset = was_reset((const volatile struct pcsamp_ring *)session->program_ring);
    if (is_reset || is_on != was_on)
        pcsamp_call_on_spare_stack(follow);
    return is_on;
}

void pcsamp_follow_program(void)
{
    session = pcsamp_find_session();
    if (session && session->program_status)
        pcsamp_tick_filter = program_has_sampling_on;
}
