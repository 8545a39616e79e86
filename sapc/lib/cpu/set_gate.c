/* Points a vector at a handler. */
#include "../internal.h"
#include "gate.h"
#include <mmu.h>
#include <serial.h>
#include <stddef.h>

enum {
    DEBUG_EXCEPTION = 1
};

/* Under QEMU, Tutor watches the UARTs with the debug registers. A program's own debug handler must
 * not get those traps. */
static void end_uart_watch_if_gate_is_taken(const Gate_descriptor *table)
{
    unsigned watched;

    if ((unsigned)table[DEBUG_EXCEPTION].addr_hi << 16 < USER_MEM_START)
        return;
    __asm__ volatile("movl %%dr0, %0" : "=r"(watched));
    if (watched == COM1_BASE + UART_IER)
        __asm__ volatile("movl %0, %%dr7" : : "r"(0));
}

Gate_descriptor *_sapc_set_gate(int n, IntHandler *handler, unsigned char type)
{
    unsigned limit;
    char *base;

    locate_idt(&limit, &base);
    if ((unsigned)n > limit / sizeof(Gate_descriptor))
        return NULL;

    /* A program's own table may be at either of its two linear addresses. */
    Gate_descriptor *gate = (Gate_descriptor *)((unsigned)base % KERNEL_BASE_LA) + n;
    unsigned eflags = get_eflags();

    cli(); /* half a gate leads nowhere */
    *gate = (Gate_descriptor){.addr_lo = (unsigned short)(unsigned)handler,
                              .addr_hi = (unsigned short)((unsigned)handler >> 16),
                              .selector = KERNEL_CS,
                              .flags = GATE_P | GATE_DPL_KERNEL | type};
    end_uart_watch_if_gate_is_taken(gate - n);
    set_eflags(eflags);
    return gate;
}

REPLACEABLE void set_intr_gate(int n, IntHandler *handler)
{
    _sapc_set_gate(n, handler, GATE_INTGATE);
}

REPLACEABLE void set_trap_gate(int n, IntHandler *handler)
{
    _sapc_set_gate(n, handler, GATE_TRAPGATE);
}
