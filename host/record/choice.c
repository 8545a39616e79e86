#include "record/choice.h"

#include "qemu/system_code.h"
#include "support/messages.h"

const Recorder *choose_recorder(const Image *image, const RecordSettings *settings)
{
    if (g_strcmp0(settings->clock, "gdb-stub") == 0)
        return &gdb_stub_recorder;
    if (settings->clock || settings->fixed_period || image_defines(image, "pcsamp_image"))
        return &on_target_recorder;
    if (!image_is_sapc(image))
        return &gdb_stub_recorder;

    /* The loader's sampler has a place only in Tutor's IDT. */
    if (!code_loads_idt(image->program))
        return &on_target_recorder;
    note("the program loads an IDT of its own, so it is sampled through QEMU's gdb stub");
    return &gdb_stub_recorder;
}
