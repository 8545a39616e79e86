/* A program with a tick of its own on IRQ0, whose handler takes HANDLER instructions. */
#include "check.h"

extern IntHandler irq0inthand;
static volatile unsigned ticks;

void irq0inthandc(void)
{
    SPIN(HANDLER);
    ticks++;
    pic_end_int();
}

/* Short, and always straight after a tick: a sampler that ticks with the program never sees it. */
static void after_each_tick(void)
{
    SPIN(COUNT * 105 / 20);
}

static unsigned await_tick(void)
{
    for (unsigned seen = ticks; ticks == seen;)
        SPIN(100);
    return ticks;
}

static unsigned microseconds_for(unsigned count)
{
    unsigned last = await_tick() + count;
    unsigned long long began = __builtin_ia32_rdtsc();

    while (await_tick() < last)
        after_each_tick();
    return (unsigned)(__builtin_ia32_rdtsc() - began) / 1000;
}

int main(void)
{
    unsigned count = 1193182 / COUNT;

    set_intr_gate(0x20, irq0inthand);
    set_timer(MODE, COUNT);
    pic_enable_irq(0);
    PCsamp_on();
    printf("sampled: %u\n", microseconds_for(count));

    unsigned before = await_tick();
    cli();
    SPIN(COUNT * 105 * 7 / 2);
    sti();
    SPIN(1000);
    printf("after three and a half masked periods: %u\n", ticks - before);
    PCsamp_off();
    printf("after: %u\n", microseconds_for(count / 4) * 4);
    PCsamp_histogram();
    return 0;
}
