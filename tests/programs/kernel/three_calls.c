/* The least that a kernel does to be profiled. It is built in many ways, as C++ too. */
#include "base.h"

void kernel_main(void)
{
    load_idt(256);
    start_pic(0x20);
    __asm__ volatile("sti");

    PCsamp_on();
    work(500);
    PCsamp_off();
    PCsamp_dump();
    /* With -mregparm, a call that has an argument. */
    print(PCsamp_strerror(PCSAMP_ERROR_NO_IDT));
}
