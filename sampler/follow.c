#include "follow.h"

#include "account.h"
#include "core.h"
#include "sender.h"

_Static_assert(__builtin_offsetof(struct pcsamp_core, running) == 0, "as format/capture.h says");

static int was_on = 1;
static pcsamp_word laps, left = PCSAMP_RING_SIZE;

/* The ring only ever goes forward otherwise. */
static int was_reset(const volatile struct pcsamp_ring_image *ring)
{
    pcsamp_word earlier_laps = laps, earlier_left = left;

    /* Either it is not in use yet, or we have interrupted it as it wraps. */
    if (ring->left % PCSAMP_RING_SIZE == 0 && (ring->laps > 0 || left <= 2))
        return 0;
    laps = ring->laps;
    left = ring->left ? ring->left : PCSAMP_RING_SIZE;
    return laps < earlier_laps || (laps == earlier_laps && left > earlier_left);
}

int pcsamp_follow(const struct pcsamp_session *session)
{
    int is_on = *(const volatile unsigned char *)session->program_core;
    int is_reset = was_reset((const volatile struct pcsamp_ring_image *)session->program_ring);

    if (was_on && (is_reset || !is_on)) {
        pcsamp_account_stopping();
        pcsamp_stream_pause();
        was_on = 0;
    }
    if (is_reset) {
        pcsamp_forget();
        pcsamp_stream_open();
    }
    if (is_on && !was_on) {
        pcsamp_account_starting();
        pcsamp_account_started();
        was_on = 1;
    }
    return is_on;
}
