#include "platform/output.h"

#include "x86/x86.h"

/* The 16550's registers, from its base port, and their bits. */
enum {
    UART_DATA = 0,
    UART_DIVISOR_LOW = 0,
    UART_DIVISOR_HIGH = 1,
    UART_FIFO = 2,
    UART_LINE_CONTROL = 3,
    UART_LINE_STATUS = 5,

    FIFO_ENABLE = 0x01,
    FIFO_WORKS = 0xc0,
    FIFO_BYTES = 16,
    LINE_8_BITS = 0x03,
    LINE_7_BITS_OR_MORE = 0x02,
    LINE_DIVISOR_ACCESS = 0x80,
    STATUS_CAN_SEND = 0x20,
    NOTHING_THERE = 0xff
};

enum {
    MAX_SPINS = 1 << 22 /* tries: seconds, at a microsecond a port access */
};

static pcsamp_outlet *program_output;
static unsigned short uart;
static unsigned burst; /* bytes that the UART takes at once; 0 until it has been set up */

static unsigned short uart_of(const PCsamp_config *config)
{
    return (unsigned short)(config->uart_port ? config->uart_port : pcsamp_default_uart());
}

static int is_there(unsigned short port)
{
    return port_read(port + UART_LINE_STATUS) != NOTHING_THERE;
}

/* A UART that nobody has set up sends five bits a character. Any other keeps its settings. */
static void set_up_uart(void)
{
    burst = 1;
    if (port_read(uart + UART_LINE_CONTROL) & LINE_7_BITS_OR_MORE)
        return;
    port_write(uart + UART_LINE_CONTROL, LINE_DIVISOR_ACCESS);
    port_write(uart + UART_DIVISOR_LOW, 1); /* 115200 baud */
    port_write(uart + UART_DIVISOR_HIGH, 0);
    port_write(uart + UART_LINE_CONTROL, LINE_8_BITS);
}

static int fifo_works(void)
{
    return (port_read(uart + UART_FIFO) & FIFO_WORKS) == FIFO_WORKS;
}

int pcsamp_output_check(const PCsamp_config *config)
{
    return config->output || is_there(uart_of(config)) ? 0 : PCSAMP_ERROR_NO_UART;
}

void pcsamp_output_choose(const PCsamp_config *config)
{
    program_output = config->output;
    uart = (unsigned short)config->uart_port;
    burst = 0;
    if (!config->stream || program_output)
        return;

    /* One byte a tick is too slow for a stream. */
    uart = uart_of(config);
    set_up_uart();
    if (!fifo_works())
        port_write(uart + UART_FIFO, FIFO_ENABLE);
    if (fifo_works())
        burst = FIFO_BYTES;
}

static unsigned offer_to_uart(const char *text, unsigned length)
{
    unsigned sent = 0;

    if (burst == 0) {
        uart = uart ? uart : (unsigned short)pcsamp_default_uart();
        set_up_uart();
    }
    while (sent < length && (port_read(uart + UART_LINE_STATUS) & STATUS_CAN_SEND))
        for (unsigned i = 0; i < burst && sent < length; i++)
            port_write(uart + UART_DATA, (unsigned char)text[sent++]);
    return sent;
}

/* The program may have been built with -mregparm, so the arguments go both ways at once. */
typedef __attribute__((regparm(3))) unsigned
in_any_convention(const char *eax, unsigned edx, unsigned ecx, const char *first, unsigned second);

unsigned pcsamp_output(const char *text, unsigned length)
{
    if (!program_output)
        return offer_to_uart(text, length);

    unsigned taken =
        ((in_any_convention *)(void (*)(void))program_output)(text, length, 0, text, length);
    return taken < length ? taken : length;
}

int pcsamp_write_all(pcsamp_outlet *outlet, const char *text, unsigned length)
{
    for (unsigned refusals = 0; length > 0 && refusals < MAX_SPINS;) {
        unsigned taken = outlet(text, length);

        refusals = taken ? 0 : refusals + 1;
        text += taken;
        length -= taken;
    }
    return length == 0;
}
