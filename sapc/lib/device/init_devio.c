/* A program's own pointers to the monitor's tables. The library does not rely on them. */
#include "../internal.h"
#include <mmu.h>
#include <params.h>
#include <sysapi.h>

/* Every program links this member, so the alignment makes even `ld -N` start .data on a new page.
 * An emulator is many times slower at a store to a page that also holds code. */
REPLACEABLE SysAPI2 *sysapi2 __attribute__((aligned(PAGESIZE))) = 0;
REPLACEABLE SysAPI *sysapi = 0;

REPLACEABLE void init_devio(void)
{
    sysapi2 = SYS_API;
    sysapi = TUTOR_SYSAPI;
}
