/* Counts ticks: over a delay loop, between two keys, or for two seconds of work and halts. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <timer.h>

enum {
    HZ = 100,
    PERIOD = 11932
};

static volatile int ticks;

void irq0inthandc(void)
{
    ticks++;
    pic_end_int();
}

static void start_timer(void)
{
    extern IntHandler irq0inthand;

    set_intr_gate(IRQ_TO_INT_N_SHIFT, irq0inthand);
    outpt(TIMER_CNTRL_PORT, TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, PERIOD % 256);
    outpt(TIMER0_COUNT_PORT, PERIOD / 256);
    pic_enable_irq(TIMER0_IRQ);
}

static void work(int turns)
{
    __asm__ volatile("1: decl %0; jnz 1b" : "+r"(turns));
}

int main(void)
{
    start_timer();
#if defined DELAY
    work(25000000);
#elif defined KEYS
    printf("ready\n");
    getchar();
    ticks = 0;
    getchar();
#else
    while (ticks < 2 * HZ) {
        int now = ticks;

        work(125000); /* a fifth of a tick */
        while (ticks == now)
            __asm__ volatile("hlt");
    }
#endif
    printf("ticks=%d\n", ticks);
    return 0;
}
