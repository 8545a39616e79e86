/* The two interrupt controllers: IRQ 0-15 on vectors 0x20-0x2f, all masked. */
#include <pic.h>

#include "instructions.h"
#include "tutor.h"

enum {
    ICW1_START_WITH_ICW4 = 0x11,
    ICW4_8086_MODE = 1,
    CASCADE_IRQ = 2,
    IRQS_EACH = 8,
    LAST_IRQ = 7, /* what a controller answers when the request has gone away */
    ALL_MASKED = 0xff
};

static void init_controller(int port, int first_vector, int cascade, int mask)
{
    out_byte(port, ICW1_START_WITH_ICW4);
    out_byte(port + 1, first_vector);
    out_byte(port + 1, cascade);
    out_byte(port + 1, ICW4_8086_MODE);
    out_byte(port + 1, mask);
}

void pic_init(void)
{
    init_controller(PIC_MASTER0, IRQ_TO_INT_N_SHIFT, 1 << CASCADE_IRQ,
                    ALL_MASKED & ~(1 << CASCADE_IRQ));
    init_controller(PIC_SLAVE0, IRQ_TO_INT_N_SHIFT + IRQS_EACH, CASCADE_IRQ, ALL_MASKED);
}

static bool is_serving_last_irq(int port)
{
    out_byte(port, OCW3 | PIC_READ_ISR);
    bool serving = in_byte(port) & 1 << LAST_IRQ;
    out_byte(port, OCW3 | PIC_READ_IRR);
    return serving;
}

/* Whether no device asked for this interrupt. If so, it has been dealt with. */
bool pic_is_spurious(tutor_word vector)
{
    if (vector == IRQ_TO_INT_N_SHIFT + LAST_IRQ)
        return !is_serving_last_irq(PIC_MASTER0);
    if (vector != IRQ_TO_INT_N_SHIFT + IRQS_EACH + LAST_IRQ || is_serving_last_irq(PIC_SLAVE0))
        return false;
    out_byte(PIC_MASTER0, PIC_EOI); /* to the master, the cascade's request was real */
    return true;
}
