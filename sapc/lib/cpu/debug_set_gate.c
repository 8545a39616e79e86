/* Sets a gate, and shows it. */
#include "../internal.h"
#include "gate.h"
#include <stdio.h>

static void set_and_show(int n, IntHandler *handler, unsigned char type, int debug)
{
    const Gate_descriptor *gate = _sapc_set_gate(n, handler, type);

    if (debug && gate)
        kprintf("gate 0x%x at %p: handler 0x%04x%04x, selector 0x%x, flags 0x%x\n", n, gate,
                gate->addr_hi, gate->addr_lo, gate->selector, gate->flags);
    else if (debug)
        kprintf("gate 0x%x is outside the IDT\n", n);
}

REPLACEABLE void debug_set_intr_gate(int n, IntHandler *handler, int debug)
{
    set_and_show(n, handler, GATE_INTGATE, debug);
}

REPLACEABLE void debug_set_trap_gate(int n, IntHandler *handler, int debug)
{
    set_and_show(n, handler, GATE_TRAPGATE, debug);
}
