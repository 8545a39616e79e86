/* Records by stopping the machine through QEMU's gdb stub. */
#include "qemu/loader.h"
#include "qemu/options.h"
#include "record/recorder.h"
#include "record/stub_sampler.h"
#include "support/messages.h"
#include "support/workspace.h"

static Boot prepare(const Image *image, const RecordSettings *settings)
{
    Boot boot = {.image = image, .stub_socket = workspace_path("gdb")};

    if (settings->fixed_period)
        fail("the gdb stub has no fixed period; leave out --fixed-period, or choose another clock");
    if (image->kind == IMAGE_LAB_PROGRAM)
        boot.loader_module = loader_write_module(image, (LoaderSettings){0});
    return boot;
}

static Outcome run(const Boot *boot, const RecordSettings *settings, FILE *capture)
{
    const StubSettings stub_settings = {
        .program = boot->image->program->path,
        .rate = settings->rate,
        .depth = settings->depth,
        .seed = settings->seed,
        .wall_clock = machine_options.realtime,
    };
    StubSampler *sampler = stub_sampler_start(boot->stub_socket, &stub_settings, capture);
    Outcome outcome = machine_run(boot, &(Observers){.shows_progress = true});
    StubPlace last_seen = stub_sampler_finish(sampler);

    if (outcome.is_in_smm) {
        outcome.eip = last_seen.eip;
        outcome.is_halted = last_seen.is_halted;
    }
    return outcome;
}

const Recorder gdb_stub_recorder = {prepare, run};
