/* A quarter of the time in one function and the rest in another, with the core alone. Before that,
 * EARLY_MS in a third, which a ring that wraps must forget. */
#include "check.h"

static void early(void)
{
    SPIN(EARLY_MS * INSTRUCTIONS_PER_MS + 2);
}

static void three_quarters(void)
{
    SPIN(INSTRUCTIONS_PER_MS * 3 / 4);
}

static void one_quarter(void)
{
    SPIN(INSTRUCTIONS_PER_MS / 4);
}

int main(void)
{
    PCsamp_on();
    early();
    for (int i = 0; i < SPLIT_MS; i++) {
        three_quarters();
        one_quarter();
    }
    PCsamp_off();
    PCsamp_histogram();
    return 0;
}
