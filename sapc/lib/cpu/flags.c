/* EFLAGS and its interrupt bit. */
#include "../internal.h"
#include <cpu.h>

REPLACEABLE void cli(void)
{
    __asm__ volatile("cli" ::: "memory");
}

REPLACEABLE void sti(void)
{
    __asm__ volatile("sti" ::: "memory");
}

/* The builtins, unlike a push in inline assembly, keep the unwind rules true. */
REPLACEABLE unsigned int get_eflags(void)
{
    return __builtin_ia32_readeflags_u32();
}

REPLACEABLE void set_eflags(unsigned int eflags)
{
    __builtin_ia32_writeeflags_u32(eflags);
}
