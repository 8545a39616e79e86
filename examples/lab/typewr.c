/* Echoes the console in capitals from an interrupt handler, until ^D or a full stop. */
#include <cpu.h>
#include <ctype.h>
#include <pic.h>
#include <serial.h>
#include <stdio.h>

extern IntHandler irq3inthand, irq4inthand;

static int port;
static volatile int typed, finished;

static void receive(void)
{
    int ch = inpt(port + UART_RX); /* reading it lowers the UART's interrupt line */

    if (ch == EOFCHAR || ch == '.') {
        outpt(port + UART_IER, 0);
        finished = 1;
    } else {
        putchar(ch == '\r' ? '\n' : toupper(ch));
        typed++;
    }
    pic_end_int();
}

void irq3inthandc(void)
{
    receive();
}

void irq4inthandc(void)
{
    receive();
}

int main(void)
{
    int on_com1 = sys_get_console_dev() == COM1;
    int irq = on_com1 ? COM1_IRQ : COM2_IRQ;

    printf("Type, and end with a full stop.\n");
    port = on_com1 ? COM1_BASE : COM2_BASE;
    set_intr_gate(irq + IRQ_TO_INT_N_SHIFT, on_com1 ? irq4inthand : irq3inthand);
    pic_enable_irq(irq);
    outpt(port + UART_IER, UART_IER_RDI);

    while (!finished)
        continue;

    pic_disable_irq(irq);
    printf("\nYou typed %d characters.\n", typed);
    return 0;
}
