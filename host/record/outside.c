/* Records from outside the guest, with the plugin in QEMU. That writes the capture itself, so a
 * slow reader here can neither hold the machine up nor lose the end. */
#include "record/outside.h"

#include <sys/stat.h>
#include <unistd.h>

#include "capture/outside.h"
#include "format/plugin.h"
#include "object/identity.h"
#include "qemu/arguments.h"
#include "qemu/clock.h"
#include "qemu/crash.h"
#include "qemu/loader.h"
#include "qemu/options.h"
#include "qemu/plugin.h"
#include "record/program_start.h"
#include "record/triggers.h"
#include "support/messages.h"
#include "support/workspace.h"

enum {
    DEFAULT_RATE = 5500,
    NANOSECOND_KHZ = 1000000
};

static const guint32 usual_caches[PCSAMP_CACHE_LEVELS] = {32 << 10, 512 << 10, 8 << 20};

static GArray *triggers;

const char *outside_obstacle(const Image *image)
{
    g_autofree char *qemu = qemu_for(image);

    if (machine_options.user_qemu)
        qemu_drop_accelerator();
    return qemu_has_accelerator() ? "under an accelerator such as KVM, QEMU's plugins see nothing"
                                  : plugin_probe(qemu).obstacle;
}

static Boot prepare(const Image *image, const RecordSettings *settings)
{
    Boot boot = {.image = image};

    triggers = find_triggers(image, settings);
    if (image->kind == IMAGE_LAB_PROGRAM)
        boot.loader_module =
            loader_write_module(image, (LoaderSettings){false, !machine_options.no_split});
    return boot;
}

/* NVMe leaves it to QEMU's main thread to begin a request, so that is timed only roughly. */
static bool has_untimed_disk(const Image *image)
{
    g_autofree char *qemu = qemu_for(image);

    return qemu_has_disk(image) &&
           (!clock_times_disks(qemu) || qemu_was_given_with("-device", "nvme"));
}

/* A kernel gets piped input whenever the host happens to deliver it. */
static bool has_piped_input(const Image *image)
{
    struct stat input;

    return !image_is_sapc(image) && fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
}

/* The options that choose a part of the run. */
static char *describe_part(const RecordSettings *settings)
{
    const char *const options[][2] = {{"--only", settings->only},
                                      {"--start-at", settings->start_at},
                                      {"--stop-at", settings->stop_at},
                                      {"--exit-at", settings->stop_at ? NULL : settings->exit_at}};
    GString *text = g_string_new(settings->from_reset ? "--from-reset" : "");

    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i][1])
            g_string_append_printf(text, "%s%s %s", text->len ? " " : "", options[i][0],
                                   options[i][1]);
    return g_string_free(text, FALSE);
}

static struct pcsamp_plugin_settings describe_run(const Image *image,
                                                  const RecordSettings *settings)
{
    guint32 instruction_time = clock_instruction_nanoseconds();
    guint32 rate = settings->rate ? settings->rate : DEFAULT_RATE;
    double per_second =
        1e9 / (instruction_time ? instruction_time : PCSAMP_NOMINAL_INSTRUCTION_TIME);
    guint64 period = MAX((guint64)(per_second / rate + 0.5), 1);
    struct pcsamp_build build = program_describe_build(image->program);
    g_autofree char *part = describe_part(settings);
    struct pcsamp_plugin_settings plugin = {
        .run = {.clock = clock_number("outside"),
                .flags = (settings->fixed_period ? PCSAMP_RUN_FIXED_PERIOD : 0) |
                         (instruction_time ? 0 : PCSAMP_RUN_WALL_CLOCK),
                .seed = settings->seed,
                .depth =
                    settings->exact && !settings->has_depth ? PCSAMP_DEPTH_MAX : settings->depth,
                .cycle_khz = NANOSECOND_KHZ},
        .outside = {.flags = (settings->exact ? PCSAMP_OUTSIDE_EXACT : 0) |
                             (settings->trace ? PCSAMP_OUTSIDE_TRACED : 0) |
                             (settings->only ? PCSAMP_OUTSIDE_ONLY : 0) |
                             (settings->from_reset ? PCSAMP_OUTSIDE_FROM_RESET : 0) |
                             (instruction_time ? 0 : PCSAMP_OUTSIDE_WALL_CLOCK) |
                             (has_untimed_disk(image) ? PCSAMP_OUTSIDE_DISK : 0) |
                             (has_piped_input(image) ? PCSAMP_OUTSIDE_INPUT : 0),
                    .bits = image_architecture(image)->bits,
                    .instruction_time = instruction_time},
        .is_sapc = image_is_sapc(image),
    };

    g_strlcpy(plugin.part, part, sizeof plugin.part);
    if (settings->cycles)
        memcpy(plugin.cache_bytes, settings->cache_bytes[0] ? settings->cache_bytes : usual_caches,
               sizeof plugin.cache_bytes);
    if (!settings->exact) {
        plugin.run.rate_asked = rate;
        plugin.run.millihertz =
            instruction_time ? (guint32)(1000 * per_second / (double)period) : 0;
        plugin.outside.period = period;
    }
    /* A list of symbols has no bytes to describe. */
    if (program_match_build(image->program, 0, &build, MEMORY_AS_LOADED) == BUILD_SAME)
        plugin.build = build;
    return plugin;
}

/* All zeros if QEMU was killed. */
static struct pcsamp_plugin_report read_report(const char *path)
{
    struct pcsamp_plugin_report report = {0};
    g_autofree char *contents = NULL;
    gsize size = 0;

    if (g_file_get_contents(path, &contents, &size, NULL) && size >= sizeof report)
        memcpy(&report, contents, sizeof report);
    return report;
}

static void tell_of_missed_triggers(guint32 missed, const RecordSettings *settings)
{
    if (missed & PCSAMP_TRIGGERS_STARTING)
        warn("%s was never called, so nothing was recorded",
             missed & PCSAMP_TRIGGER_START ? settings->start_at : settings->only);
    else if (missed & PCSAMP_TRIGGER_STOP)
        warn("%s was never called while recording, so the profile goes on to the end of the run",
             settings->stop_at);
    else if (missed & PCSAMP_TRIGGER_EXIT)
        warn("%s was never called, so it did not end the run", settings->exit_at);
}

static const char *write_settings(const struct pcsamp_plugin_settings *plugin)
{
    g_autoptr(GByteArray) file = g_byte_array_new();

    g_byte_array_append(file, (const guint8 *)plugin, sizeof *plugin);
    g_byte_array_append(file, (const guint8 *)triggers->data,
                        triggers->len * (guint)sizeof(struct pcsamp_trigger));
    return workspace_write("plugin-settings", file->data, file->len);
}

/* Only the plugin saw the stack as the guest switched the machine off: QEMU 7.2 is gone at once
 * after a write to its exit port, and otherwise the CPU runs on. */
static void judge_culprit(Outcome *outcome, const struct pcsamp_culprit *culprit,
                          const Image *image)
{
    if (outcome->ending.kind == ENDED_BY_RESET && culprit->deed == PCSAMP_DEED_FAULT) {
        outcome->has_pc = true;
        outcome->pc = culprit->stack[0];
        outcome->is_halted = false;
    } else if (outcome->was_switched_off && !image_is_sapc(image) && culprit->stack[0] &&
               (culprit->deed == PCSAMP_DEED_POWER_OFF || !outcome->has_run_on)) {
        Ending ending = crash_of_culprit(image->program, culprit);

        outcome->ending = ending_is_crash(&ending) ? ending : (Ending){.kind = ENDED_BY_PROGRAM};
    }
}

static Outcome run(const Boot *boot, const RecordSettings *settings, FILE *capture)
{
    struct pcsamp_plugin_settings plugin = describe_run(boot->image, settings);
    const char *report_path = workspace_write("plugin-report", "", 0);

    plugin.capture = dup(fileno(capture)); /* which QEMU inherits */

    StartFinder *finder = start_finder_new(boot->image, &plugin.host);
    g_autofree char *arguments =
        g_strdup_printf("settings=%s,report=%s,slices=%s", write_settings(&plugin), report_path,
                        workspace_path("slices"));
    Boot with_plugin = *boot;
    with_plugin.plugin_arguments = arguments;

    if (!plugin.outside.instruction_time)
        note("on the wall clock, runs differ, and the time spent waiting or in timer interrupts "
             "follows the host's speed");

    Outcome outcome = machine_run(
        &with_plugin,
        &(Observers){.shows_progress = true, .counts_instructions = true, .capture = capture});
    struct pcsamp_plugin_report report = read_report(report_path);

    start_finder_free(finder);
    close(plugin.capture);
    judge_culprit(&outcome, &report.culprit, boot->image);
    if (report.untraced)
        warn(TRACE_CUT_WARNING, PCSAMP_TRACE_MAX, (double)report.untraced * NANOSECOND);
    if (report.has_exited && outcome.ending.kind == ENDED_BY_QUIT) {
        outcome.ending.kind = ENDED_AT_FUNCTION;
        g_strlcpy(outcome.ending.function, settings->exit_at, sizeof outcome.ending.function);
    }
    if (report.error) {
        outcome.ending.kind = ENDED_BY_CAPTURE;
        outcome.ending.value = report.error;
    }
    outcome.missed_program = report.missed & PCSAMP_TRIGGER_BOOT;
    if (outcome.ending.kind != ENDED_UNSTARTED && !outcome.missed_program)
        tell_of_missed_triggers(report.missed, settings);
    return outcome;
}

const Recorder outside_recorder = {prepare, run};
