/* Counts timer interrupts for a second. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <timer.h>

#define TICKS_PER_SECOND 100
#define COUNTS_PER_TICK  (1193182 / TICKS_PER_SECOND)

/* The library's envelope. It saves registers and calls irq0inthandc. */
extern IntHandler irq0inthand;

static volatile int ticks;

void irq0inthandc(void)
{
    pic_end_int();
    ticks++;
}

int main(void)
{
    cli();
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, COUNTS_PER_TICK & 0xff);
    outpt(TIMER0_COUNT_PORT, COUNTS_PER_TICK >> 8);
    set_intr_gate(TIMER0_IRQ + IRQ_TO_INT_N_SHIFT, irq0inthand);
    pic_enable_irq(TIMER0_IRQ);
    sti();

    for (int shown = 25; shown <= TICKS_PER_SECOND; shown += 25) {
        while (ticks < shown)
            __asm__ volatile("hlt"); /* until the next interrupt */
        printf("%d ticks\n", ticks);
    }

    pic_disable_irq(TIMER0_IRQ);
    return 0;
}
