/* Known numbers of calls, in shapes that are hard to follow. With -DIDLE it mostly sleeps. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <timer.h>

#include "paths.h"

#ifndef DEPTH
#define DEPTH 20
#endif

extern IntHandler irq0inthand;
int save(void **place) __attribute__((returns_twice));
void jump_back(void **place), through_retpoline(void (*function)(void));

static volatile int ticks, sink;

/* A longjmp that ends in a return, as newlib's does; and a return that is a jump. */
__asm__(".globl save, jump_back, through_retpoline\n"
        "save: movl 4(%esp), %eax; movl (%esp), %edx; movl %edx, (%eax); movl %esp, 4(%eax)\n"
        "    movl %ebp, 8(%eax); xorl %eax, %eax; ret\n"
        "jump_back: movl 4(%esp), %eax; movl 8(%eax), %ebp; movl 4(%eax), %esp; popl %edx\n"
        "    pushl (%eax); ret\n"
        "through_retpoline: movl 4(%esp), %eax; call 1f\n"
        "2:  jmp 2b\n"
        "1:  movl %eax, (%esp); ret\n");

FUNCTION static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void ping(int left);

FUNCTION static void pong(int left)
{
    ping(left);
}

FUNCTION static void bottom(void)
{
    SPIN(1000);
}

FUNCTION static void ping(int left)
{
    if (left > 0)
        pong(left - 1);
    else
        bottom();
}

FUNCTION static void throw_from(void **place, int left)
{
    if (left == 0)
        jump_back(place);
    else
        throw_from(place, left - 1);
}

FUNCTION static void catcher(void)
{
    void *place[3];

    if (!save(place))
        throw_from(place, 5);
    SPIN(1000);
}

FUNCTION static void reached_by_return(void)
{
    SPIN(100);
}

FUNCTION static void finds_its_address(void)
{
    __asm__ volatile("call 1f; 1: popl %%eax" ::: "eax");
    SPIN(100);
}

/* Its loop lies across the end of a page, with an instruction in both. */
__asm__(".pushsection .across, \"ax\"; .globl across_pages; .balign 4096; .skip 4096 - 9\n"
        "across_pages: movl $100, %ecx\n"
        "1:  incl %eax; incl %eax; addl $0x12345678, %edx; decl %ecx; jnz 1b; ret; .popsection");
void across_pages(void);

#define PHASE(name)                                                                                \
    FUNCTION static void name(void)                                                                \
    {                                                                                              \
        SPIN(1000);                                                                                \
    }
PHASE(before)
PHASE(opening)
PHASE(inside)
PHASE(closing)

void irq0inthandc(void)
{
    pic_end_int();
    ticks++;
}

FUNCTION static void doze(void)
{
    __asm__ volatile("hlt");
}

/* At 100 Hz, with a quarter of each tick at work. */
FUNCTION static void idle(void)
{
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, 11932 & 0xff);
    outpt(TIMER0_COUNT_PORT, 11932 >> 8);
    set_intr_gate(TIMER0_IRQ + IRQ_TO_INT_N_SHIFT, irq0inthand);
    pic_enable_irq(TIMER0_IRQ);
    sti();
    for (int round = 0; round < 50; round++) {
        unsigned turns = 1250000 / 4 / 2;

        doze();
        __asm__ volatile("1: decl %0; jnz 1b" : "+r"(turns));
    }
    pic_disable_irq(TIMER0_IRQ);
    printf("ticks=%d\n", ticks);
}

int main(void)
{
#ifdef IDLE
    idle();
    return 0;
#endif
    sink = fibonacci(DEPTH);
    ping(1000);
    for (int round = 0; round < 3; round++) {
        catcher();
        through_retpoline(reached_by_return);
        finds_its_address();
        across_pages();
        before();
        opening();
        inside();
        closing();
    }
    return 0;
}
