/* Masks and acknowledges interrupts at the 8259s. */
#include "../internal.h"
#include <cpu.h>
#include <pic.h>

enum {
    CASCADE_IRQ = 2,
    IRQS_PER_PIC = 8
};

static void set_masked(int irq, bool masked)
{
    if (irq < 0 || irq >= 2 * IRQS_PER_PIC || irq == CASCADE_IRQ)
        return;

    int port = irq < IRQS_PER_PIC ? PIC_MASTER1 : PIC_SLAVE1;
    int bit = 1 << irq % IRQS_PER_PIC;
    unsigned eflags = get_eflags();

    cli(); /* a handler may change the same mask */
    outpt(port, (unsigned char)(masked ? inpt(port) | bit : inpt(port) & ~bit));
    set_eflags(eflags);
}

REPLACEABLE void pic_enable_irq(int irq)
{
    set_masked(irq, false);
}

REPLACEABLE void pic_disable_irq(int irq)
{
    set_masked(irq, true);
}

REPLACEABLE void pic_end_int(void)
{
    outpt(PIC_MASTER0, OCW2 | PIC_EOI);
}

REPLACEABLE void pic_end_int2(void)
{
    outpt(PIC_SLAVE0, OCW2 | PIC_EOI);
    outpt(PIC_MASTER0, OCW2 | PIC_EOI);
}
