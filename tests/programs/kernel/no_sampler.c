/* Takes the place of the archive, to make a kernel that has no sampler in it. */
#include <pcsampler.h>

#define UNUSED __attribute__((unused))

PCSAMP_CALL int PCsamp_configure(UNUSED const PCsamp_config *config)
{
    return 0;
}

PCSAMP_CALL const char *PCsamp_strerror(UNUSED int error)
{
    return "";
}

PCSAMP_CALL void PCsamp_task(UNUSED unsigned id, UNUSED const char *name)
{
}

void PCsamp_on(void)
{
}

void PCsamp_off(void)
{
}

void PCsamp_dump(void)
{
}

int PCsamp_error(void)
{
    return 0;
}
