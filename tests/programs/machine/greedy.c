/* Owns IRQ0, fills its memory up to 4 MiB, and works on a stack of its own: three parts of its time
 * in `most`, with interrupts off, and one in `some`. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <string.h>
#include <timer.h>

extern IntHandler irq0inthand;
extern char _end[];
static volatile int ticks;
static char stack[8192];

void irq0inthandc(void)
{
    pic_end_int();
    ticks++;
}

void most(void)
{
    cli();
    for (volatile int i = 0; i < 3000; i++)
        continue;
    sti();
}

void some(void)
{
    for (volatile int i = 0; i < 1000; i++)
        continue;
}

void on_own_stack(void)
{
    memset(_end, 0xcc, (char *)0x400000 - _end);
    while (ticks < 50) {
        most();
        some();
    }
    printf("ticks=%d\n", ticks);
    breakpoint();
}

int main(void)
{
    set_intr_gate(IRQ_TO_INT_N_SHIFT + TIMER0_IRQ, irq0inthand);
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, 11932 & 0xff);
    outpt(TIMER0_COUNT_PORT, 11932 >> 8);
    pic_enable_irq(TIMER0_IRQ);
    __asm__ volatile("movl %0, %%esp; call on_own_stack" : : "r"(stack + sizeof stack));
    return 0;
}
