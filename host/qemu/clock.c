#include "qemu/clock.h"

#include <stdlib.h>

#include "qemu/options.h"
#include "support/messages.h"

/* In QEMU an instruction takes 2^shift nanoseconds. */
enum {
    DEFAULT_SHIFT = 3,
    MAX_SHIFT = 10
};

static unsigned shift = DEFAULT_SHIFT;

static double mips_at(unsigned some_shift)
{
    return 1000.0 / (1u << some_shift);
}

void clock_set_speed(double mips)
{
    for (shift = 0; shift < MAX_SHIFT && mips * G_SQRT2 < mips_at(shift);)
        shift++;
    if (ABS(mips / mips_at(shift) - 1) > 0.05)
        note("running at %.4g MIPS, the nearest to %g: an instruction takes 1, 2, 4, 8, ... ns",
             mips_at(shift), mips);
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
    return machine_options.realtime ? 0 : 1u << shift;
}

void clock_add_arguments(Words *command, bool halts_take_real_time)
{
    if (machine_options.realtime)
        return;
    /* Even the date is the same in every run. */
    words_add(command, "-rtc", "base=2020-01-01,clock=vm", "-icount", NULL);
    words_add_printf(command, "shift=%u,sleep=%s", shift, halts_take_real_time ? "on" : "off");
}
