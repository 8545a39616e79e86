#include "record/records.h"

#include "capture/buffer.h"
#include "record/control.h"
#include "record/recorder.h"
#include "record/tick.h"

void pcsamp_want_records(void)
{
    static volatile int are_wanted;

    if (are_wanted)
        return;
    pcsamp_prepare();

    pcsamp_word eflags = pcsamp_lock();
    pcsamp_recorder_offer(pcsamp_default_buffer, pcsamp_default_buffer_size);
    pcsamp_recorder_keep_records();
    pcsamp_tick_use_recorder();
    are_wanted = 1;
    pcsamp_unlock(eflags);
}
