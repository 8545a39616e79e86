/* On, off and reset for any clock. These take the place of the core's weak functions. */
#include "account.h"
#include "clock.h"
#include "recorder.h"
#include "sender.h"
#include "session.h"
#include "settings.h"

/* Here, because all of sampler/ refers to it, and so the linker takes this file too. */
struct pcsamp_image pcsamp_image;

void pcsamp_start(void)
{
    pcsamp_prepare();
    if (pcsamp_core.asked == PCSAMP_ASKED_ON && pcsamp_session_hand_over()) {
        pcsamp_stop();
        pcsamp_forget();
    }
    if (pcsamp_core.running)
        return;

    pcsamp_core.plain = 0;
    pcsamp_prepare_to_start();
    pcsamp_stream_open();
    pcsamp_account_starting();
    pcsamp_recorder_hold(0);
    pcsamp_core.error = pcsamp_clock_start();
    pcsamp_core.running = !pcsamp_core.error;
    pcsamp_core.plain = !pcsamp_core.sample_due && !pcsamp_wants_records();
    if (pcsamp_core.running)
        pcsamp_account_started();
    else
        pcsamp_stream_pause(); /* which tells `pcsamp record` why not */
    pcsamp_account_update();
}

void pcsamp_stop(void)
{
    if (pcsamp_core.running || pcsamp_core.asked == PCSAMP_ASKED_OFF)
        pcsamp_recorder_hold(1);
    if (!pcsamp_core.running)
        return;

    pcsamp_core.running = 0;
    pcsamp_account_stopping();
    pcsamp_clock_stop();
    pcsamp_account_stopped();
    pcsamp_stream_pause();
}

void pcsamp_forget(void)
{
    int was_held = pcsamp_recorder_hold(1);

    pcsamp_prepare();
    pcsamp_stream_close();
    pcsamp_ring.left = PCSAMP_RING_SIZE;
    pcsamp_ring.laps = 0;
    pcsamp_core.clock_taken = 0;
    pcsamp_recorder_reset();
    if (pcsamp_code_hooks)
        pcsamp_code_hooks->reset();
    pcsamp_recorder_hold(was_held);
}
