/* QEMU's own align=on is of no use here. It needs sleep=on, under which a halted CPU takes its
 * ticks late and a sampler undercounts idle time; and after a slow spell it races to catch up. */
#include "qemu/pacer.h"

#include <signal.h>

#include "support/messages.h"
#include "support/process.h"

/* ACPI's timer runs on the machine's clock, and reading it changes nothing. */
enum {
    PM_TIMER_PORT = 0x608,
    PM_TIMER_HZ = 3579545,
    PM_TIMER_MAX = 0xffffff
};

/* Microseconds. */
enum {
    MAX_SKIP = 200,
    MIN_PAUSE = 2000,
    MAX_CATCH_UP = 50000, /* a machine that falls further behind stays behind */
    TIMER_TIMEOUT = 5000000
};

/* A halted machine skips from one timer's deadline to the next, which makes it a thousand times
 * too fast to follow. A network filter with nothing to filter is a timer that no program can see,
 * and it keeps the skips short. */
Pacer pacer_start(Monitor *monitor, GPid qemu, bool skips_halts)
{
    if (skips_halts)
        g_free(
            monitor_ask(monitor,
                        "netdev_add hubport,id=pcsamp-pacer,hubid=5500\n"
                        "object_add filter-buffer,id=pcsamp-pacer,netdev=pcsamp-pacer,interval=%d",
                        MAX_SKIP));
    return (Pacer){monitor, qemu, .last_reading = -1, .last_time = g_get_monotonic_time()};
}

/* The timer is not there until the firmware has set it up. */
static void wait_for_timer(Pacer *pacer, gint64 now)
{
    if (pacer->last_reading < 0 && now - pacer->last_time > TIMER_TIMEOUT && !pacer->has_warned) {
        warn("the machine has no ACPI timer at port %#x, so its time may run ahead of the wall "
             "clock; --realtime does not",
             PM_TIMER_PORT);
        pacer->has_warned = true;
    }
}

void pacer_hold(Pacer *pacer)
{
    if (!pacer->monitor->is_running || pacer->monitor->is_closed)
        return;

    g_autofree char *answer = monitor_ask(pacer->monitor, "i/w %#x", PM_TIMER_PORT);
    gint64 reading = monitor_number_after(answer, "= "), now = g_get_monotonic_time();

    if (reading < 0 || reading > PM_TIMER_MAX) {
        wait_for_timer(pacer, now);
        return;
    }
    if (pacer->last_reading >= 0) {
        gint64 counts = (reading - pacer->last_reading) & PM_TIMER_MAX;
        gint64 gain = counts * G_USEC_PER_SEC / PM_TIMER_HZ - (now - pacer->last_time);

        pacer->lead = MAX(pacer->lead + gain, -MAX_CATCH_UP);
    }
    pacer->last_reading = reading;
    pacer->last_time = now;
    if (pacer->lead >= MIN_PAUSE) {
        process_signal(pacer->qemu, SIGSTOP);
        g_usleep((gulong)pacer->lead);
        process_signal(pacer->qemu, SIGCONT);
    }
}
