/* The processor's cache. */
#include "../internal.h"
#include <cpu.h>

REPLACEABLE void invd(void)
{
    __asm__ volatile("wbinvd" ::: "memory");
}

REPLACEABLE void cpu_cache_off(void)
{
    set_cr0(get_cr0() | CR0_CD | CR0_NW);
    invd(); /* CR0_CD only stops new lines from being filled */
}

REPLACEABLE void cpu_cache_on(void)
{
    set_cr0(get_cr0() & ~(unsigned)(CR0_CD | CR0_NW));
}
