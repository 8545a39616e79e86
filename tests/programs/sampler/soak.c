/* Makes 10,000 calls to the sampler at random moments of a computation whose result is known. */
#include "check.h"

#define CALLS 10000

static unsigned bytes_dumped;

static unsigned count_bytes(const char *text, unsigned length)
{
    (void)text;
    bytes_dumped += length;
    return length;
}

static unsigned churn(unsigned state, unsigned steps)
{
    for (; steps > 0; steps--)
        state = (state ^ state >> 15) * 2246822519U + steps;
    return state;
}

static unsigned compute(int disturbed)
{
    static void (*const calls[])(void) = {PCsamp_on,  PCsamp_on,   PCsamp_on,
                                          PCsamp_off, PCsamp_dump, PCsamp_reset};
    unsigned state = 1;

    srand(7);
    for (int i = 0; i < CALLS; i++) {
        void (*call)(void) = calls[rand() % 6];
        unsigned eflags = rand() % 8 ? get_eflags() | INTERRUPTS_ON : get_eflags() & ~INTERRUPTS_ON;

        set_eflags(eflags);
        state = churn(state, (unsigned)rand() % 600);
        if (disturbed)
            call();
        CHECK(!((get_eflags() ^ eflags) & INTERRUPTS_ON));
    }
    return state;
}

int main(void)
{
    PCsamp_config config = {CONFIG, .output = count_bytes};

    set_timer(TIMER_MODE_RATEGEN, 100); /* soon seen to reload, which every start waits for */
    CHECK(PCsamp_configure(&config) == 0);
    CHECK(compute(1) == (PCsamp_off(), compute(0)));
    CHECK(PCsamp_error() == 0 && bytes_dumped > CALLS);

    /* After all that it still samples. */
    config.output = 0;
    sti();
    CHECK(PCsamp_configure(&config) == 0);
    PCsamp_on();
    spin_ms(50);
    PCsamp_dump();
    return 0;
}
