/* Makes QEMU's interrupt controller forget a UART's request when the UART withdraws it.
 *
 * An 8259 takes a request on a rising edge, and drops it if the line falls first. QEMU's keeps it,
 * so a handler that turns the transmit interrupt on and off again is entered for ever. Making the
 * IRQ level-triggered would do the same to a handler that leaves the line high. So the debug
 * registers trap each access to IER and IIR, and the IRQ is level-triggered just for a moment.
 *
 * The traps need Tutor's own gate. pcsamp asks for them only if the program keeps Tutor's tables,
 * and the library's set_intr_gate ends them once the program has taken that gate. */
#include <pic.h>
#include <serial.h>

#include "instructions.h"
#include "tutor.h"

enum {
    PIC_LEVEL_TRIGGERED = 0x4d0, /* a port with a bit for each IRQ */
    CR4_PORT_BREAKPOINTS = 1 << 3,
    DR7_FOUR_PORTS = 0x222200aa, /* DR0 to DR3 are enabled, and each names one port */
    DR6_COM1 = 0x3,              /* DR0 and DR1 */
    DR6_COM2 = 0xc,
    DR6_SINGLE_STEP = 1 << 14
};

#define READ_REGISTER(name, value)  __asm__ volatile("movl %%" name ", %0" : "=r"(value))
#define WRITE_REGISTER(name, value) __asm__ volatile("movl %0, %%" name : : "r"(value))

void uart_watch_start(void)
{
    tutor_word cr4;

    READ_REGISTER("cr4", cr4);
    WRITE_REGISTER("cr4", cr4 | CR4_PORT_BREAKPOINTS);
    WRITE_REGISTER("dr0", COM1_BASE + UART_IER);
    WRITE_REGISTER("dr1", COM1_BASE + UART_IIR);
    WRITE_REGISTER("dr2", COM2_BASE + UART_IER);
    WRITE_REGISTER("dr3", COM2_BASE + UART_IIR);
    WRITE_REGISTER("dr7", DR7_FOUR_PORTS);
}

void uart_watch_stop(void)
{
    WRITE_REGISTER("dr7", 0);
}

/* Any change of IER makes the UART drive its line again. */
static void make_request_follow_line(int base, int irq_bit)
{
    int triggers = in_byte(PIC_LEVEL_TRIGGERED);

    uart_watch_stop();
    int enabled = in_byte(base + UART_IER);
    out_byte(PIC_LEVEL_TRIGGERED, triggers | irq_bit);
    out_byte(base + UART_IER, enabled ^ UART_IER_RLSI);
    out_byte(base + UART_IER, enabled);
    out_byte(PIC_LEVEL_TRIGGERED, triggers);
    WRITE_REGISTER("dr7", DR7_FOUR_PORTS);
}

bool uart_watch_takes_trap(void)
{
    tutor_word causes;

    READ_REGISTER("dr6", causes);
    if (!(causes & (DR6_COM1 | DR6_COM2)) || causes & DR6_SINGLE_STEP)
        return false;
    WRITE_REGISTER("dr6", 0);

    int irq_bit = 1 << (causes & DR6_COM1 ? COM1_IRQ : COM2_IRQ);
    out_byte(PIC_MASTER0, OCW3 | PIC_READ_IRR);
    if (in_byte(PIC_MASTER0) & irq_bit)
        make_request_follow_line(causes & DR6_COM1 ? COM1_BASE : COM2_BASE, irq_bit);
    return true;
}
