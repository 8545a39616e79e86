/* Takes stacks in the kernel of ../kernel/base.c; in the scenario "fast", at a ruinous rate. */
#include "../kernel/base.h"

static unsigned buffer[1 << 14];
static volatile unsigned sink;

static __attribute__((noinline)) void descend(unsigned levels) /* NOLINT(misc-no-recursion) */
{
    if (levels)
        descend(levels - 1);
    for (unsigned turn = 0; turn < 20000; turn++)
        sink++;
}

void kernel_main(void)
{
    static PCsamp_config config = {.depth = 64, .buffer = buffer, .buffer_size = sizeof buffer};

    config.rate = scenario_is("fast") ? 100000 : 0;
    load_idt(256);
    start_pic(0x20);
    __asm__ volatile("sti");
    PCsamp_configure(&config);
    PCsamp_on();
    descend(40);
    PCsamp_off();
    PCsamp_dump();
}
