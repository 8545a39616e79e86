/* System calls and a timer come in by the same code. Either of them may have most of the work. */
#include "../kernel/base.h"

enum {
    TIMER_VECTOR = 0x20,
    CALL_VECTOR = 0x80
};

static void be_busy(__attribute__((unused)) struct frame *frame)
{
    work(2);
    port_write(0x20, 0x20);
}

static void do_nothing(__attribute__((unused)) struct frame *frame)
{
    port_write(0x20, 0x20);
}

void kernel_main(void)
{
    load_idt(256);
    start_pic(TIMER_VECTOR);
    start_tick(TIMER_VECTOR);
    handlers[TIMER_VECTOR] = scenario_is("timer") ? be_busy : do_nothing;
    handlers[CALL_VECTOR] = scenario_is("timer") ? do_nothing : be_busy;
    __asm__ volatile("sti");
    for (int i = 0; i < 10; i++) {
        work(3);
        __asm__ volatile("int $0x80");
    }
    stop(0);
}
