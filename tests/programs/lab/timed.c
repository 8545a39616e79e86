/* Counts ticks: over a delay loop, between two keys, or for two seconds of work and halts. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <timer.h>

#define TICKS_PER_SECOND 100
#define COUNTS_PER_TICK  (1193182 / TICKS_PER_SECOND)

extern IntHandler irq0inthand;

static volatile int ticks;

void irq0inthandc(void)
{
    pic_end_int();
    ticks++;
}

static void work(int turns)
{
    __asm__ volatile("1: decl %0; jnz 1b" : "+r"(turns));
}

int main(void)
{
    cli();
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, COUNTS_PER_TICK & 0xff);
    outpt(TIMER0_COUNT_PORT, COUNTS_PER_TICK >> 8);
    set_intr_gate(IRQ_TO_INT_N_SHIFT + TIMER0_IRQ, irq0inthand);
    pic_enable_irq(TIMER0_IRQ);
    sti();
#if defined DELAY
    work(25000000);
#elif defined KEYS
    printf("ready\n");
    getchar();
    ticks = 0;
    getchar();
#else
    while (ticks < 2 * TICKS_PER_SECOND) {
        int now = ticks;

        work(125000); /* a fifth of a tick */
        while (ticks == now)
            __asm__ volatile("hlt");
    }
#endif
    printf("ticks=%d\n", ticks);
    return 0;
}
