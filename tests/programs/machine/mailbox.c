/* Takes keys by interrupt into a mailbox with room for one, and is slow to deal with each. */
#include <cpu.h>
#include <pic.h>
#include <serial.h>
#include <stdio.h>

extern IntHandler irq3inthand;
static volatile char mailbox;

void irq3inthandc(void)
{
    pic_end_int();
    mailbox = (char)inpt(COM2_BASE + UART_RX);
}

static void delay(int count)
{
    for (volatile int i = 0; i < count; i++)
        continue;
}

int main(void)
{
    delay(1000000);
    inpt(COM2_BASE + UART_RX); /* drivers throw away what came before them */
    set_intr_gate(IRQ_TO_INT_N_SHIFT + COM2_IRQ, irq3inthand);
    outpt(COM2_BASE + UART_IER, UART_IER_RDI);
    pic_enable_irq(COM2_IRQ);
    for (char key = 0; key != '.'; mailbox = 0) {
        while (!mailbox)
            continue;
        key = mailbox;
        putchar(key);
        delay(key == ' ' ? 1000000 : 1000);
    }
    return 0;
}
