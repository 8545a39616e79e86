#include "qemu/clock.h"

#include <stdlib.h>

#include "qemu/arguments.h"
#include "qemu/options.h"
#include "qemu/plugin.h"
#include "support/messages.h"

/* In QEMU an instruction takes 2^shift nanoseconds. */
enum {
    DEFAULT_SHIFT = 3,
    MAX_SHIFT = 10
};

static double mips_at(unsigned shift)
{
    return 1000.0 / (1u << shift);
}

/* The nearest to --speed. */
static unsigned chosen_shift(void)
{
    unsigned shift = 0;

    if (machine_options.speed == 0)
        return DEFAULT_SHIFT;
    while (shift < MAX_SHIFT && machine_options.speed * G_SQRT2 < mips_at(shift))
        shift++;
    return shift;
}

/* The shift in the user's last -icount that has one: a number or "auto". NULL if there is none. */
static char *given_shift(void)
{
    const Words *arguments = machine_options.qemu_arguments;
    g_autoptr(GRegex) pattern = g_regex_new("(?:^|(?:^|,)shift=)(\\d+|auto)(?:,|$)", 0, 0, NULL);

    for (guint i = arguments->len; i-- > 1;) {
        g_autoptr(GMatchInfo) match = NULL;

        if (g_regex_match_simple("^--?icount$", arguments->pdata[i - 1], 0, 0) &&
            g_regex_match(pattern, arguments->pdata[i], 0, &match))
            return g_match_info_fetch(match, 1);
    }
    return NULL;
}

unsigned clock_instruction_nanoseconds(void)
{
    g_autofree char *given = given_shift();

    if (given)
        return g_ascii_isdigit(*given) ? 1u << MIN(strtoul(given, NULL, 10), MAX_SHIFT) : 0;
    return machine_options.realtime ? 0 : 1u << chosen_shift();
}

static bool plugin_can_steady(const char *qemu)
{
    bool are_too_many = qemu_was_given_with("-smp", "(^|=)(3[3-9]|[4-9]\\d|\\d\\d\\d)");

    return !are_too_many && (!machine_options.realtime || qemu_was_given("-icount")) &&
           plugin_probe(qemu).steadies;
}

bool clock_gives_turns(const char *qemu)
{
    return qemu_has_several_cpus() && plugin_can_steady(qemu);
}

/* A disk's own thread is beyond the plugin's reach, and QEMU's replay times requests itself. */
bool clock_times_disks(const char *qemu)
{
    return !qemu_was_given_with("-object", "iothread") &&
           !qemu_was_given_with("-icount", "\\brr=") && plugin_can_steady(qemu);
}

/* Otherwise virtio leaves it to QEMU's main thread to begin a request, whenever that gets to it. */
void clock_add_disk_arguments(Words *command)
{
    words_add(command, "-global", "virtio-blk-pci-base.ioeventfd=off", "-global",
              "virtio-scsi-pci-base.ioeventfd=off", NULL);
}

void clock_choose(const char *qemu)
{
    if (machine_options.user_qemu && !machine_options.realtime)
        qemu_drop_accelerator();
    /* Without short turns, a CPU that spins can starve the rest. */
    if (qemu_has_several_cpus() && !clock_gives_turns(qemu) && !qemu_was_given("-icount"))
        machine_options.realtime = TRUE;
    if (machine_options.user_qemu && !machine_options.realtime)
        qemu_drop_thread_per_cpu();
    if (qemu_has_accelerator() || qemu_has_thread_per_cpu())
        machine_options.realtime = TRUE;
}

static void check_speed(void)
{
    g_autofree char *given = given_shift();
    double mips = mips_at(chosen_shift());

    if (given)
        fail("--speed and QEMU's -icount both set the instruction clock; leave out one of them");
    if (machine_options.realtime)
        fail("--speed sets the instruction clock, which is off with --realtime, under KVM, and "
             "with CPUs that cannot take turns; leave it out");
    if (ABS(machine_options.speed / mips - 1) > 0.05)
        note("running at %.4g MIPS, the nearest to %g: an instruction takes 1, 2, 4, 8, ... ns",
             mips, machine_options.speed);
}

void clock_add_arguments(Words *command, bool halts_take_real_time)
{
    if (machine_options.speed > 0)
        check_speed();
    if (machine_options.realtime)
        return;
    /* QEMU refuses these two beside sleep=off. */
    halts_take_real_time |= qemu_was_given_with("-icount", "\\bauto\\b|\\balign=on");
    /* Even the date is the same in every run. */
    words_add(command, "-rtc", "base=2020-01-01,clock=vm", "-icount", NULL);
    words_add_printf(command, "shift=%u,sleep=%s", chosen_shift(),
                     halts_take_real_time ? "on" : "off");
}
