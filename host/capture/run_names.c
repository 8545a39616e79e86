#include "capture/run_names.h"

#include "format/capture.h"

const char *const clock_names[] = {PCSAMP_CLOCK_NAMES, NULL};

const char *clock_name(guint32 clock)
{
    return clock < G_N_ELEMENTS(clock_names) ? clock_names[clock] : NULL;
}

const char *sampler_error_text(guint32 error)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): long texts are split */
    static const char *const texts[] = {PCSAMP_ERROR_TEXTS};

    return error < G_N_ELEMENTS(texts) ? texts[error] : "this pcsamp is too old to say why";
}
