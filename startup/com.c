/* The serial ports, COM1 to COM4. */
#include <params.h>
#include <pic.h>
#include <serial.h>
#include <sysapi.h>
#include <timer.h>

#include "devices.h"
#include "instructions.h"
#include "tutor.h"

enum {
    PORTS = 4,
    FASTEST_BAUD_RATE = 115200,
    SLOWEST_BAUD_RATE = 2, /* the divisor has 16 bits */
    NO_DEVICE = 0xff,
    SPINS_BETWEEN_POLLS = 1000
};

static int baud_rates[PORTS] = {DEFAULT_BAUDRATE, DEFAULT_BAUDRATE, DEFAULT_BAUDRATE,
                                DEFAULT_BAUDRATE};
static bool asked_for_input, is_in_mid_line[PORTS];

/* In range, whatever a program passes. */
static unsigned index_of(int device)
{
    return (unsigned)((device == CONSOLE ? console_device() : device) - COM1) % PORTS;
}

static int port(int device, int offset)
{
    static const unsigned short bases[] = {COM1_BASE, COM2_BASE, COM3_BASE, COM4_BASE};

    return bases[index_of(device)] + offset;
}

bool com_is_present(int device)
{
    return in_byte(port(device, UART_LSR)) != NO_DEVICE;
}

/* Leaves the FIFO alone: switching it would drop a character that has come already. */
unsigned long com_init(int device, unsigned long free_memory)
{
    com_reclaim(device);
    com_set_baud_rate(device, com_baud_rate(device));
    return free_memory;
}

void com_reclaim(int device)
{
    out_byte(port(device, UART_LCR), UART_LCR_WLEN8);
    out_byte(port(device, UART_IER), 0);
    out_byte(port(device, UART_MCR), UART_MCR_OUT2 | UART_MCR_RTS | UART_MCR_DTR);
}

int com_put(int device, char character)
{
    int base = port(device, 0);

    while (!(in_byte(base + UART_LSR) & UART_LSR_THRE))
        continue;
    out_byte(base + UART_TX, character);
    is_in_mid_line[index_of(device)] = character != '\n';
    return 0;
}

void com_end_line(int device)
{
    if (is_in_mid_line[index_of(device)]) {
        com_put(device, '\r');
        com_put(device, '\n');
    }
}

/* Tells pcsamp when the program wants a key, so that piped input comes as fast as it is read. */
int com_ready(int device)
{
    if (in_byte(port(device, UART_LSR)) & UART_LSR_DR)
        return true;
    if (!asked_for_input && device == console_device()) {
        asked_for_input = true;
        emulator_tell(TUTOR_WANTS_INPUT, 0, 0);
    }
    return false;
}

/* QEMU is slow over a port and a pause, so the machine's time nearly stands still, and the wait
 * adds few instructions to a profile. A program that counts ticks at a terminal needs time to pass.
 */
static void wait_for_key(int status_port)
{
    bool keeps_time = tutor_is_paced && !(in_byte(PIC_MASTER1) & 1 << TIMER0_IRQ);

    while (!(in_byte(status_port) & UART_LSR_DR)) {
        if (keeps_time)
            for (int spins = 0; spins < SPINS_BETWEEN_POLLS; spins++)
                __asm__ volatile("nop");
        __asm__ volatile("pause");
    }
}

int com_get(int device)
{
    if (index_of(device) != index_of(CONSOLE) && !com_ready(device))
        emulator_tell(TUTOR_READS_OTHER_PORT, 0, 0);
    if (!com_ready(device))
        wait_for_key(port(device, UART_LSR));
    asked_for_input = false;
    return in_byte(port(device, UART_RX));
}

void com_read(int device, char *buffer, int count)
{
    for (int i = 0; i < count; i++)
        buffer[i] = (char)com_get(device);
}

int com_clear_to_send(int device)
{
    return (in_byte(port(device, UART_MSR)) & UART_MSR_CTS) != 0;
}

int com_baud_rate(int device)
{
    return baud_rates[index_of(device)];
}

int com_set_baud_rate(int device, int baud_rate)
{
    if (baud_rate < SLOWEST_BAUD_RATE || baud_rate > FASTEST_BAUD_RATE)
        return -1;

    int divisor = FASTEST_BAUD_RATE / baud_rate;
    int line_control = in_byte(port(device, UART_LCR));

    out_byte(port(device, UART_LCR), line_control | UART_LCR_DLAB);
    out_byte(port(device, UART_DLL), divisor);
    out_byte(port(device, UART_DLM), divisor >> 8);
    out_byte(port(device, UART_LCR), line_control);
    baud_rates[index_of(device)] = baud_rate;
    return 0;
}

void com_enable_receive_interrupt(int device)
{
    out_byte(port(device, UART_IER), in_byte(port(device, UART_IER)) | UART_IER_RDI);
}

void com_disable_receive_interrupt(int device)
{
    out_byte(port(device, UART_IER), in_byte(port(device, UART_IER)) & ~UART_IER_RDI);
}
