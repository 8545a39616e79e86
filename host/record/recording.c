#include "record/recording.h"

#include "capture/reader.h"
#include "program/identity.h"
#include "qemu/loader.h"
#include "qemu/options.h"
#include "qemu/system_code.h"
#include "record/stub_sampler.h"
#include "support/command.h"
#include "support/messages.h"
#include "support/workspace.h"

enum {
    DEFAULT_DEPTH = 128,
    HIGHEST_RATE = 1000000,
    OPENING_BYTES = 4096
};

static const char *const clock_names[] = {PCSAMP_CLOCK_NAMES, NULL};

static struct pcsamp_session session;
static bool wants_stub;

static guint32 parse_number(const char *option, const char *value, guint32 least, guint32 most)
{
    guint64 number;

    if (!g_ascii_string_to_unsigned(value, 10, least, most, &number, NULL))
        fail_usage("%s takes a whole number from %u to %u, not '%s'", option, least, most, value);
    return (guint32)number;
}

static void set_clock(const char *name)
{
    guint32 clock = 0;

    while (clock_names[clock] && !g_str_equal(name, clock_names[clock]))
        clock++;
    if (!clock_names[clock])
        fail_usage("there is no clock '%s'; the clocks are %s", name,
                   g_strjoinv(", ", (char **)clock_names + 1));
    wants_stub = g_str_equal(name, "gdb-stub");
    session.clock = wants_stub ? 0 : clock;
}

static gboolean set_option(const char *option, const char *value, void *data G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    if (g_str_equal(option, "--rate"))
        session.rate = parse_number(option, value, 1, HIGHEST_RATE);
    else if (g_str_equal(option, "--depth"))
        session.depth = parse_number(option, value, 0, PCSAMP_DEPTH_MAX) + 1;
    else if (g_str_equal(option, "--seed"))
        session.seed = parse_number(option, value, 0, G_MAXUINT32);
    else if (g_str_equal(option, "--clock"))
        set_clock(value);
    else
        session.flags |= PCSAMP_RUN_FIXED_PERIOD;
    return TRUE;
}

const GOptionEntry recording_option_entries[] = {
    {"rate", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "Mean samples a second (default 5500)", "HZ"},
    {"depth", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "Callers kept with each sample, from 0 to 255 (default 128)", "N"},
    {"clock", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "nmi|hpet-nmi|pit-nmi|rtc-nmi|pit|rtc|external|gdb-stub (default nmi)", "NAME"},
    {"seed", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, set_option,
     "For the random periods; another seed gives other samples", "N"},
    {"fixed-period", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, set_option,
     "Tick evenly, which can fall in step with the program", NULL},
    G_OPTION_ENTRY_NULL,
};

bool recording_options_were_given(void)
{
    return session.rate || session.depth || session.seed || session.clock || session.flags ||
           wants_stub;
}

static const char *prepare_loader(const Image *image, bool is_sampled)
{
    if (is_sampled) {
        struct pcsamp_build build = program_describe_build(image->program);

        session.flags |= PCSAMP_RUN_FROM_LOADER;
        session.code_start = build.start;
        session.code_end = build.end;
        session.program_ring = image_address_of(image, "pcsamp_ring");
        session.program_core = session.program_ring ? image_address_of(image, "pcsamp_core") : 0;
    }
    return loader_write_module(image, (LoaderSettings){is_sampled, !machine_options.no_split});
}

/* The loader's sampler has a place only in Tutor's IDT. */
static bool needs_stub(const Image *image)
{
    if (!image_is_sapc(image))
        return true;
    if (session.clock || session.flags || !code_loads_idt(image->program))
        return false;
    note("the program loads an IDT of its own, so it is sampled through QEMU's gdb stub");
    return true;
}

Boot recording_prepare(const Image *image)
{
    bool has_sampler = image_defines(image, "pcsamp_image");
    bool uses_stub = wants_stub || (!has_sampler && needs_stub(image));
    Boot boot = {.image = image};

    if (uses_stub) {
        if (session.clock || session.flags)
            fail("%s is sampled through QEMU's gdb stub, which has no choice of clock or period; "
                 "link libpcsampler.a for those",
                 image->path);
        if (image->kind == IMAGE_LAB_PROGRAM)
            boot.loader_module = loader_write_module(image, (LoaderSettings){0});
        boot.stub_socket = workspace_path("gdb");
        return boot;
    }

    session.default_depth = DEFAULT_DEPTH;
    if (machine_options.realtime)
        session.flags |= PCSAMP_RUN_WALL_CLOCK;
    if (image->kind == IMAGE_LAB_PROGRAM || (image->kind == IMAGE_SELF_BOOTING && !has_sampler))
        boot.loader_module = prepare_loader(image, !has_sampler);
    boot.session = &session;
    return boot;
}

typedef struct {
    FILE *capture;
    CaptureReader *opening; /* of the stream, where the sampler says if it cannot start */
    size_t size;
    guint32 refusal;
} Sink;

static void look_for_refusal(Sink *sink, const void *bytes, size_t size)
{
    const GPtrArray *captures = capture_reader_captures(sink->opening);

    capture_reader_feed(sink->opening, bytes, size, NULL);
    sink->size += size;
    if (captures->len > 0)
        sink->refusal = ((const Capture *)captures->pdata[0])->run.error;
}

/* Flushed at once, so that `pcsamp top` can follow the file, and a kill loses nothing. */
static bool write_samples(void *context, const void *bytes, size_t size)
{
    Sink *sink = context;

    if (sink->size < OPENING_BYTES)
        look_for_refusal(sink, bytes, size);
    return !sink->refusal && fwrite(bytes, 1, size, sink->capture) == size &&
           fflush(sink->capture) == 0;
}

static Outcome run_with_session(const Boot *boot, FILE *capture)
{
    g_autoptr(CaptureReader) opening = capture_reader_new((CaptureListener){0});
    Sink sink = {.capture = capture, .opening = opening};
    Outcome outcome = machine_run(
        boot,
        &(Observers){.take_samples = write_samples, .context = &sink, .shows_progress = true});

    if (sink.refusal) {
        outcome.ending = ENDED_BY_SAMPLER;
        outcome.value = (int)sink.refusal;
    }
    return outcome;
}

Outcome recording_run(const Boot *boot, FILE *capture)
{
    if (!boot->stub_socket)
        return run_with_session(boot, capture);

    const StubSettings settings = {
        .program = boot->image->program->path,
        .rate = session.rate,
        .depth = session.depth ? session.depth - 1 : DEFAULT_DEPTH,
        .seed = session.seed,
        .wall_clock = machine_options.realtime,
    };
    StubSampler *sampler = stub_sampler_start(boot->stub_socket, &settings, capture);
    Outcome outcome = machine_run(boot, &(Observers){.shows_progress = true});
    StubPlace last_seen = stub_sampler_finish(sampler);

    if (outcome.is_in_smm) {
        outcome.eip = last_seen.eip;
        outcome.is_halted = last_seen.is_halted;
    }
    return outcome;
}
