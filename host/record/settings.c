#include "record/settings.h"

#include <math.h>

#include "capture/run_names.h"
#include "format/capture.h"
#include "support/command.h"

enum {
    HIGHEST_RATE = 1000000,
    KIB = 1 << 10,
    LARGEST_CACHE = 256 << 20
};

RecordSettings record_settings = {.depth = DEFAULT_DEPTH};

guint32 clock_number(const char *name)
{
    for (guint32 clock = 0; clock_names[clock]; clock++)
        if (g_str_equal(name, clock_names[clock]) && clock != PCSAMP_CLOCK_POLLED)
            return clock;
    fail_usage("there is no clock '%s'; the clocks are outside, nmi, hpet-nmi, pit-nmi, rtc-nmi, "
               "pit, rtc and external",
               name);
}

static guint32 parse_number(const char *option, const char *value, guint32 least, guint32 most)
{
    guint64 number;

    if (!g_ascii_string_to_unsigned(value, 10, least, most, &number, NULL))
        fail_usage("%s takes a whole number from %u to %u, not '%s'", option, least, most, value);
    return (guint32)number;
}

/* 0 unless it is a size that a cache can have. */
static guint32 parse_cache_size(const char *text)
{
    char *unit;
    double size = g_ascii_strtod(text, &unit);
    char letter = g_ascii_toupper(*unit);

    if (letter == 'K' || letter == 'M') {
        size *= letter == 'K' ? KIB : KIB * KIB;
        unit += g_str_equal(unit + 1, "iB") ? 3 : g_ascii_toupper(unit[1]) == 'B' ? 2 : 1;
    }
    return !*unit && size >= KIB && size <= LARGEST_CACHE && fmod(size, KIB) == 0 ? (guint32)size
                                                                                  : 0;
}

static void parse_cache_sizes(const char *value, guint32 sizes[PCSAMP_CACHE_LEVELS])
{
    g_auto(GStrv) words = g_strsplit(value, ",", -1);

    for (guint i = 0; i < PCSAMP_CACHE_LEVELS; i++) {
        sizes[i] = g_strv_length(words) == PCSAMP_CACHE_LEVELS
                       ? parse_cache_size(g_strstrip(words[i]))
                       : 0;
        if (sizes[i] < (i ? sizes[i - 1] : 1))
            fail_usage(
                "--cache takes three rising sizes from 1K to 256M, such as 32K,512K,8M, not '%s'",
                value);
    }
}

static gboolean set_option(const char *option, const char *value, void *data G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    RecordSettings *settings = &record_settings;

    if (g_str_equal(option, "--rate")) {
        settings->rate = parse_number(option, value, 1, HIGHEST_RATE);
    } else if (g_str_equal(option, "--depth")) {
        settings->depth = parse_number(option, value, 0, PCSAMP_DEPTH_MAX);
        settings->has_depth = true;
    } else if (g_str_equal(option, "--seed")) {
        settings->seed = parse_number(option, value, 0, G_MAXUINT32);
    } else if (g_str_equal(option, "--clock")) {
        guint32 clock = clock_number(value);

        settings->clock = clock ? clock_names[clock] : NULL;
    } else if (g_str_equal(option, "--cycles")) {
        settings->exact = settings->cycles = true;
    } else {
        parse_cache_sizes(value, settings->cache_bytes);
    }
    return TRUE;
}

const GOptionEntry record_option_entries[] = {
    {"exact", 0, 0, G_OPTION_ARG_NONE, &record_settings.exact,
     "Count every instruction and every call, in place of sampling", NULL},
    {"cycles", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, set_option,
     "As --exact, and estimate a modern CPU's cycles, its misses and its I/O", NULL},
    {"cache", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "The sizes of the caches for --cycles (default 32K,512K,8M)", "L1,L2,L3"},
    {"trace", 0, 0, G_OPTION_ARG_NONE, &record_settings.trace,
     "Also keep each call with its times, for `export --format trace`", NULL},
    {"only", 0, 0, G_OPTION_ARG_FILENAME, &record_settings.only,
     "Record from each entry of this function to its return, in that task", "FUNCTION"},
    {"from-reset", 0, 0, G_OPTION_ARG_NONE, &record_settings.from_reset,
     "Record the firmware and the boot loader too; needs no symbols", NULL},
    {"start-at", 0, 0, G_OPTION_ARG_FILENAME, &record_settings.start_at,
     "Record nothing until this function is entered", "FUNCTION"},
    {"stop-at", 0, 0, G_OPTION_ARG_FILENAME, &record_settings.stop_at,
     "Record nothing once this function is entered", "FUNCTION"},
    {"exit-at", 0, 0, G_OPTION_ARG_FILENAME, &record_settings.exit_at,
     "End the run, with success, when this function is entered", "FUNCTION"},
    {"rate", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "Mean samples a second (default 5500)", "HZ"},
    {"depth", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "Callers kept with each sample, from 0 to 255 (default 128)", "N"},
    {"clock", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "outside, or on the target: nmi|hpet-nmi|pit-nmi|rtc-nmi|pit|rtc|external (default: nmi for a "
     "program that calls the sampler, else outside)",
     "NAME"},
    {"seed", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "For the random periods; another seed gives other samples", "N"},
    {"fixed-period", 0, 0, G_OPTION_ARG_NONE, &record_settings.fixed_period,
     "Tick evenly, which can fall in step with the program", NULL},
    G_OPTION_ENTRY_NULL,
};

const char *option_for_plugin(const RecordSettings *settings)
{
    if (settings->exact)
        return settings->cycles ? "--cycles" : "--exact";
    if (settings->trace)
        return "--trace";
    if (settings->only || settings->exit_at)
        return settings->only ? "--only" : "--exit-at";
    if (settings->from_reset)
        return "--from-reset";
    return settings->start_at ? "--start-at" : settings->stop_at ? "--stop-at" : NULL;
}

bool record_options_were_given(void)
{
    const RecordSettings *settings = &record_settings;

    return option_for_plugin(settings) || settings->clock || settings->rate || settings->seed ||
           settings->has_depth || settings->fixed_period || settings->cache_bytes[0];
}
