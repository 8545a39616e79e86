/* Errors, by name. */
#include "core.h"

int PCsamp_error(void)
{
    return pcsamp_status.error;
}

PCSAMP_CALL const char *PCsamp_strerror(int error)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): long texts are split */
    static const char *const texts[] = {PCSAMP_ERROR_TEXTS};
    unsigned index = 0U - (unsigned)error;

    return index < sizeof texts / sizeof *texts ? texts[index] : "not an error of pcsampler's";
}
