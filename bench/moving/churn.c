/* 100,000 methods of random sizes, each loaded at a random place in a small cache and run once. */
#include <pcsampler.h>
#include <stdio.h>
#include <string.h>

enum {
    LOADS = 100000,
    CACHE_BYTES = 65536,
    NOP = 0x90
};

/* push %ebp; mov %esp, %ebp; mov $6000, %ecx; 1: dec %ecx; jnz 1b; pop %ebp; ret */
static const unsigned char spin[] = {0x55, 0x89, 0xe5, 0xb9, 0x70, 0x17, 0x00,
                                     0x00, 0x49, 0x75, 0xfd, 0x5d, 0xc3};
static unsigned char cache[CACHE_BYTES + 4096] __attribute__((aligned(4096)));

int main(void)
{
    unsigned random = 1;

    for (unsigned load = 0; load < LOADS; load++) {
        char name[sizeof "method_100000"];
        random = random * 1664525 + 1013904223;
        unsigned char *start = cache + (random >> 16);
        unsigned padding = random >> 8 & 31;

        memset(start, NOP, padding);
        memcpy(start + padding, spin, sizeof spin);
        sprintf(name, "method_%u", load);
        if (PCsamp_code_load(name, start, padding + sizeof spin) != 0)
            return 1;
        ((void (*)(void))(unsigned)start)();
        if (load % 2)
            PCsamp_code_unload(start);
    }
    return 0;
}
