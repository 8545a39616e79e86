/* QEMU's main thread ends a request whenever the host has done it. Meanwhile a guest that spins
 * runs on, and one that halts skips from tick to tick. So:
 *
 * 1. While a request is in flight, we keep the main thread from handling any event.
 * 2. The next block to begin sets a timer on the guest's clock.
 * 3. When that is due, the CPUs' thread waits for the host and ends all requests.
 *
 * An instant disk would be simpler, but would interrupt a driver before it has gone to sleep. */
#include "plugin/disks.h"

#include <glib.h>

enum {
    REQUEST_NANOSECONDS = 20000,
    DISKS_MAX = 32,
    NAP_MICROSECONDS = 50,
    LONGEST_HOLD_MICROSECONDS = 2000000
};

typedef struct BlockBackend Disk;
typedef struct {
    uint64_t opaque[16]; /* QEMU's has 6 */
} Timer;

/* No part of the interface, but a QEMU that was built with modules exports them. */
WEAK Disk *blk_all_next(Disk *disk);
WEAK struct BlockDriverState *blk_bs(Disk *disk);
WEAK void blk_ref(Disk *disk);
WEAK void blk_inc_in_flight(Disk *disk);
WEAK void blk_dec_in_flight(Disk *disk);
WEAK void blk_drain_all(void);
WEAK void timer_init_full(Timer *timer, void *lists, int clock, int scale, int attributes,
                          void (*callback)(void *), void *data);
WEAK void timer_mod_ns(Timer *timer, int64_t time);
WEAK void qemu_clock_enable(int clock, bool is_enabled);
WEAK bool all_cpu_threads_idle(void);
WEAK void main_loop_poll_add_notifier(QemuNotifier *notifier);
/* QEMU 9 renamed its big lock. */
WEAK void bql_lock_impl(const char *file, int line);
WEAK void bql_unlock(void);
WEAK void qemu_mutex_lock_iothread_impl(const char *file, int line);
WEAK void qemu_mutex_unlock_iothread(void);

static const volatile unsigned *requests[DISKS_MAX + 1]; /* each disk's count, and then NULL */
static Timer timer;
static volatile bool is_timer_set; /* or about to be */
static gint64 held_since;          /* on the host's clock; or 0 */

/* Its place differs between versions, so see which word a request changes. */
static const volatile unsigned *find_request_count(Disk *disk)
{
    for (const volatile unsigned *word = (void *)disk;; word++) {
        unsigned before = *word;

        blk_inc_in_flight(disk);
        unsigned during = *word;
        blk_dec_in_flight(disk);
        if (during == before + 1 && *word == before)
            return word;
    }
}

static void find_disks(void)
{
    unsigned count = 0;

    for (Disk *disk = NULL; count < DISKS_MAX && (disk = blk_all_next(disk));) {
        if (blk_bs(disk)) {
            blk_ref(disk); /* it may be unplugged */
            requests[count++] = find_request_count(disk);
        }
    }
}

static bool is_any_busy(void)
{
    for (unsigned i = 0; requests[i]; i++)
        if (*requests[i])
            return true;
    return false;
}

/* The CPUs stand still while any timer is overdue, and the block layer has some on the host's
 * clock, as for throttling. So that clock is off during a hold. */
static void set_held(bool is_held)
{
    held_since = is_held ? held_since ?: g_get_monotonic_time() : 0;
    qemu_clock_enable(QEMU_HOST_CLOCK, !is_held);
}

static void set_timer_if_busy(void)
{
    is_timer_set = is_any_busy();
    if (is_timer_set)
        timer_mod_ns(&timer, (int64_t)qemu_clock() + REQUEST_NANOSECONDS);
}

static void end_requests(void)
{
    set_held(false);
    blk_drain_all();
    set_timer_if_busy(); /* a device may have gone on to its next */
}

/* A monitor's command may run during the wait, and `stop` would wait for this timer to return. */
static void on_timer(void *unused G_GNUC_UNUSED)
{
    qemu_run_between_blocks(end_requests);
}

static void on_block(unsigned cpu G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    if (G_UNLIKELY(is_any_busy()) && !is_timer_set) {
        is_timer_set = true;
        qemu_run_between_blocks(set_timer_if_busy);
    }
}

void disks_watch_block(QemuBlock *translation)
{
    if (requests[0])
        qemu_plugin_register_vcpu_tb_exec_cb(translation, on_block, QEMU_NO_REGISTERS, NULL);
}

/* While our source is ready, GLib passes over those of lower priority. */
static gboolean should_hold(GSource *source G_GNUC_UNUSED)
{
    set_held(is_any_busy());
    /* A timer among the events may be overdue on the guest's clock too, which then stands still. */
    return held_since && g_get_monotonic_time() - held_since < LONGEST_HOLD_MICROSECONDS;
}

/* The events stay ready, so the main loop would spin, and fight the CPUs for the lock. */
static gboolean hold(GSource *source G_GNUC_UNUSED, GSourceFunc callback G_GNUC_UNUSED,
                     gpointer data G_GNUC_UNUSED)
{
    if (!all_cpu_threads_idle()) {
        (bql_unlock ?: qemu_mutex_unlock_iothread)();
        g_usleep(NAP_MICROSECONDS);
        (bql_lock_impl ?: qemu_mutex_lock_iothread_impl)(__FILE__, __LINE__);
    }
    return G_SOURCE_CONTINUE;
}

/* As each round of the main loop begins, and again before the clock may skip. */
static void on_main_loop(QemuNotifier *notifier G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    static GSourceFuncs functions = {.check = should_hold, .dispatch = hold};
    static GSource *source;

    if (!source) { /* the machine is built by now, and has yet to run */
        find_disks();
        timer_init_full(&timer, NULL, QEMU_GUEST_CLOCK, 1, 0, on_timer, NULL);
        source = g_source_new(&functions, sizeof *source);
        g_source_set_priority(source, G_PRIORITY_HIGH);
        g_source_attach(source, NULL);
    }
    if (!is_timer_set && all_cpu_threads_idle()) /* a device may begin a request after the halt */
        set_timer_if_busy();
}

bool disks_can_be_timed(void)
{
    return qemu_has_clock() && qemu_can_run_between_blocks() && blk_all_next && blk_bs && blk_ref &&
           blk_inc_in_flight && blk_dec_in_flight && blk_drain_all && timer_init_full &&
           timer_mod_ns && qemu_clock_enable && all_cpu_threads_idle &&
           main_loop_poll_add_notifier && (bql_unlock || qemu_mutex_unlock_iothread);
}

void disks_open(void)
{
    static QemuNotifier notifier = {.notify = on_main_loop};

    main_loop_poll_add_notifier(&notifier);
}
