/* Fills the ring past its end, dumps, resets, and does it again in another function. */
#include "check.h"

static void first_filling(void)
{
    SPIN(300 * INSTRUCTIONS_PER_MS);
}

static void second_filling(void)
{
    SPIN(250 * INSTRUCTIONS_PER_MS);
}

int main(void)
{
    configure();
    PCsamp_on();
    first_filling();
    PCsamp_off();
    PCsamp_dump();
    PCsamp_reset();
    PCsamp_on();
    second_filling();
    PCsamp_off();
    PCsamp_dump();
    return 0;
}
