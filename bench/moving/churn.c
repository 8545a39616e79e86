/* 100,000 methods of random sizes, each loaded at a random place in a small cache and run once.
 * QEMU is slow to run code that was just written, so the bytes are there from the start. */
#include <pcsampler.h>
#include <stdio.h>
#include <string.h>

enum {
    LOADS = 100000,
    CACHE_BYTES = 65536,
    SLOT_BYTES = 16
};

/* push %ebp; mov %esp, %ebp; mov $2000, %ecx; 1: dec %ecx; jnz 1b; pop %ebp; ret */
static const unsigned char spin[] = {0x55, 0x89, 0xe5, 0xb9, 0xd0, 0x07, 0x00,
                                     0x00, 0x49, 0x75, 0xfd, 0x5d, 0xc3};
static unsigned char cache[CACHE_BYTES + 4096] __attribute__((aligned(4096)));

int main(void)
{
    unsigned random = 1;

    for (unsigned offset = 0; offset < CACHE_BYTES; offset += SLOT_BYTES)
        memcpy(cache + offset, spin, sizeof spin);
    for (unsigned load = 0; load < LOADS; load++) {
        char name[sizeof "method_100000"];
        random = random * 1664525 + 1013904223;
        unsigned char *start = cache + (random >> 20) * SLOT_BYTES;

        sprintf(name, "method_%u", load);
        if (PCsamp_code_load(name, start, sizeof spin + (random >> 8 & 31)) != 0)
            return 1;
        ((void (*)(void))(unsigned)start)();
        if (load % 2)
            PCsamp_code_unload(start);
    }
    return 0;
}
