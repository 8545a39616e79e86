/* Records with the sampler on the target: the program's own if it has one, else the loader's.
 * It finds its settings in QEMU's fw_cfg, and streams its capture to a debug port. */
#include "capture/reader.h"
#include "program/identity.h"
#include "qemu/loader.h"
#include "qemu/options.h"
#include "record/recorder.h"
#include "support/messages.h"

enum {
    OPENING_BYTES = 4096
};

static struct pcsamp_session session;

static const char *prepare_loader(const Image *image, bool is_sampled)
{
    if (is_sampled) {
        struct pcsamp_build build = program_describe_build(image->program);

        session.flags |= PCSAMP_RUN_FROM_LOADER;
        session.code_start = build.start;
        session.code_end = build.end;
        session.program_ring = (guint32)image_address_of(image, "pcsamp_ring");
        session.ring_runs_backwards = image_defines(image, PCSAMP_STATUS_1);
        const char *status = session.ring_runs_backwards ? PCSAMP_STATUS_1 : "pcsamp_status";
        session.program_status =
            session.program_ring ? (guint32)image_address_of(image, status) : 0;
    }
    return loader_write_module(image, (LoaderSettings){is_sampled, !machine_options.no_split});
}

static Boot prepare(const Image *image, const RecordSettings *settings)
{
    bool has_sampler = image_defines(image, "pcsamp_image");
    Boot boot = {.image = image, .session = &session};

    if (!has_sampler && !image_is_sapc(image))
        fail(
            "%s has no sampler in it, so there is no choice of clock; link libpcsampler.a for that",
            image->path);
    session = (struct pcsamp_session){
        .rate = settings->rate,
        .clock = settings->clock ? clock_number(settings->clock) : 0,
        .seed = settings->seed,
        .depth = settings->has_depth ? settings->depth + 1 : 0,
        .default_depth = DEFAULT_DEPTH,
        .flags = (settings->fixed_period ? PCSAMP_RUN_FIXED_PERIOD : 0) |
                 (machine_options.realtime ? PCSAMP_RUN_WALL_CLOCK : 0),
    };
    if (image->kind == IMAGE_LAB_PROGRAM || (image->kind == IMAGE_SELF_BOOTING && !has_sampler))
        boot.loader_module = prepare_loader(image, !has_sampler);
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

static Outcome run(const Boot *boot, const RecordSettings *settings G_GNUC_UNUSED, FILE *capture)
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

const Recorder on_target_recorder = {prepare, run};
