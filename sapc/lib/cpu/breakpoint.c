/* Stops in the monitor, for callers without sysapi.h's macro. */
#include <sysapi.h>

void(breakpoint)(void)
{
    breakpoint();
}
