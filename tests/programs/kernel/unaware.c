/* A kernel that has never heard of the sampler. */
#include "base.h"

#define HPET_CONFIG 0xfed00010

void kernel_main(void)
{
    load_idt(256);
    start_pic(0x20);
    start_tick(0x20);
    __asm__ volatile("sti");

    if (scenario_is("idle")) {
        /* One hlt to a tick: waking it early would show. */
        for (int i = 0; i < 20; i++)
            __asm__ volatile("hlt");
        show("ticks", ticks);
        work(200);
        return;
    }
    if (scenario_is("stops-hpet"))
        *(volatile unsigned *)HPET_CONFIG = 0;
    __asm__ volatile("cli");
    work(scenario_is("stops-hpet") ? 30000 : 500);
}
