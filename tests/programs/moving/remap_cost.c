/* Remaps of known length: a task for each, and between them as much again of other work. */
#include <pcsampler.h>

#ifndef REMAPS
#define REMAPS 4000
#endif

/* Two instructions a turn, and one before. */
#define SPIN(turns) __asm__ volatile("movl %0, %%ecx; 1: decl %%ecx; jnz 1b" : : "i"(turns) : "ecx")

#define REMAP_FOR(turns, window)                                                                   \
    for (unsigned i = 0; i < REMAPS; i++) {                                                        \
        PCsamp_remap_begin();                                                                      \
        SPIN(turns);                                                                               \
        PCsamp_remap_end((void *)(window), 4096, 0);                                               \
        SPIN(turns);                                                                               \
    }

int main(void)
{
    PCsamp_remap_end((void *)0x300000, 4096, 0); /* before sampling, so it is not counted */
    PCsamp_on();
    PCsamp_task(1, "quick");
    REMAP_FOR(50, 0x300000)
    PCsamp_task(2, "slow");
    REMAP_FOR(500, 0x301000)
    PCsamp_off();
    PCsamp_dump();
    return 0;
}
