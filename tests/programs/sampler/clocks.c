/* Half a second under the configured clock, of which half has interrupts off. */
#include "check.h"

#ifndef STRETCH
#define STRETCH (5 * INSTRUCTIONS_PER_MS)
#endif

static void open_code(void)
{
    SPIN(STRETCH);
}

static void masked_code(void)
{
#ifndef NEVER_MASK
    cli();
#endif
    SPIN(STRETCH);
    sti();
}

int main(void)
{
    configure();
    PCsamp_on();
    for (int i = 0; i < 250 * INSTRUCTIONS_PER_MS / STRETCH; i++) {
        open_code();
        masked_code();
    }
#ifdef TAKE_CLOCK
    TAKE_CLOCK;
    spin_ms(100);
#endif
    PCsamp_off();
    PCsamp_dump();
    return 0;
}
