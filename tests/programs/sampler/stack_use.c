/* Paints the stack below a loop, and finds how far down the ticks have written. */
#include "check.h"

#define PAINTED 256 /* words */
#define PAINT   0x5a5aa5a5

static unsigned measure(unsigned depth)
{
    volatile unsigned *stack;
    unsigned untouched = 0;

    if (depth > 0)
        return measure(depth - 1);
    __asm__ volatile("movl %%esp, %0" : "=r"(stack));
    stack -= PAINTED;
    for (unsigned i = 0; i < PAINTED; i++)
        stack[i] = PAINT;
#ifdef CORE_ONLY /* the loader's sampler notices a reset in its tick; here, in the painted part */
    SPIN(10 * INSTRUCTIONS_PER_MS);
    pcsamp_ring.next = 0;
#endif
    SPIN(1200 * INSTRUCTIONS_PER_MS); /* past a stream's first totals */
    while (stack[untouched] == PAINT)
        untouched++;
    return 4 * (PAINTED - untouched);
}

int main(void)
{
#ifndef CORE_ONLY
    static char generated[16];

    configure();
    PCsamp_task(1, "task");
    PCsamp_code_load("generated", generated, sizeof generated);
#endif
    PCsamp_on();
    unsigned bytes = measure(200);
    PCsamp_off();
    printf("\nstack: %u\n", bytes);
    return 0;
}
