/* Counts the interrupts that each habit of a tty driver brings, on each serial port. */
#include <cpu.h>
#include <pic.h>
#include <serial.h>
#include <stdio.h>

#define STORM 1000

extern IntHandler irq3inthand, irq4inthand;

static int port, irq;
static volatile int entries;
static void (*volatile handler)(void);
static const char *volatile text;

static void interrupt(void)
{
    pic_end_int();
    if (++entries == STORM)
        pic_disable_irq(irq);
    handler();
}

void irq3inthandc(void)
{
    interrupt();
}

void irq4inthandc(void)
{
    interrupt();
}

static void kick(void)
{
    outpt(port + UART_IER, UART_IER_RDI);
    outpt(port + UART_IER, UART_IER_RDI | UART_IER_THRI);
}

static void kick_and_disable(void)
{
    kick();
    outpt(port + UART_IER, UART_IER_RDI);
}

static void kick_and_acknowledge(void)
{
    kick();
    inpt(port + UART_IIR);
}

static void leave_line_high(void)
{
    outpt(port + UART_IER, UART_IER_THRI);
}

static void send(void)
{
    if (*text)
        outpt(port + UART_TX, *text++);
}

static void kick_and_send(void)
{
    kick();
    if (*text)
        send();
    else
        outpt(port + UART_IER, UART_IER_RDI);
}

static void count(const char *name, void (*start)(void), void (*on_interrupt)(void))
{
    cli();
    entries = 0;
    text = "abc ";
    handler = on_interrupt;
    pic_enable_irq(irq);
    start();
    sti();
    for (volatile int spin = 0; spin < 10000; spin++)
        continue;
    outpt(port + UART_IER, 0);
    pic_disable_irq(irq);
    printf("%s=%d ", name, entries);
}

static void count_all(int some_port, int its_irq)
{
    port = some_port;
    irq = its_irq;
    count("disabled", kick, kick_and_disable);
    count("acknowledged", kick, kick_and_acknowledge);
    count("withdrawn", kick_and_disable, send);
    count("high", kick, leave_line_high);
    count("sent", kick, send);
    count("kicked", kick, kick_and_send);
    printf("\n");
}

int main(void)
{
    set_intr_gate(IRQ_TO_INT_N_SHIFT + COM1_IRQ, irq4inthand);
    set_intr_gate(IRQ_TO_INT_N_SHIFT + COM2_IRQ, irq3inthand);
    count_all(COM1_BASE, COM1_IRQ);
    count_all(COM2_BASE, COM2_IRQ);
    return 0;
}
