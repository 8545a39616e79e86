/* Whether the program's memory may be cached. */
#include "../internal.h"
#include <cpu.h>
#include <mmu.h>

static void set_cache_bit(unsigned char bit)
{
    unsigned directory = get_cr3();
    PTE *table = (PTE *)(directory / PAGESIZE * PAGESIZE + PAGESIZE);

    for (unsigned page = USER_MEM_START / PAGESIZE; page < USER_MEM_END / PAGESIZE; page++)
        table[page].flags = (unsigned char)((table[page].flags & ~PTE_PCD) | bit);
    set_cr3(directory); /* empties the TLB */
}

REPLACEABLE void set_user_pages_uncacheable(void)
{
    set_cache_bit(PTE_PCD);
    invd();
}

REPLACEABLE void set_user_pages_cacheable(void)
{
    set_cache_bit(0);
}
