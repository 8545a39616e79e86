/* Finds where a timer interrupt struck, by taking what was pushed on the stack as a parameter.
 * Do that ten thousand times, and you have a profiler. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <timer.h>

typedef struct {
    unsigned regs[5]; /* ECX, EDX, EAX, DS and ES, from irq0inthand */
    unsigned pc;      /* the rest is from the CPU */
    unsigned short cs;
    unsigned short code; /* padding: an IRQ has no error code */
    unsigned eflags;
} StackLayout;

extern IntHandler irq0inthand;

static volatile unsigned interrupted_pc;

void irq0inthandc(StackLayout frame)
{
    interrupted_pc = frame.pc;
    pic_disable_irq(TIMER0_IRQ);
    pic_end_int();
}

__attribute__((noinline)) static void wait_for_tick(void)
{
    /* A tick that has been waiting strikes as soon as interrupts are on. */
    __asm__ volatile("sti");
    while (!interrupted_pc)
        continue;
}

int main(void)
{
    cli();
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, 0);
    outpt(TIMER0_COUNT_PORT, 0);
    set_intr_gate(TIMER0_IRQ + IRQ_TO_INT_N_SHIFT, irq0inthand);
    pic_enable_irq(TIMER0_IRQ);

    wait_for_tick();
    printf("The tick struck at 0x%08x, wait_for_tick+%u.\n", interrupted_pc,
           interrupted_pc - (unsigned)wait_for_tick);
    return 0;
}
