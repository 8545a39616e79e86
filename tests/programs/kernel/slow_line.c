/* Streams pctest, whose main is renamed, to COM1. With MODEL_THE_LINE, through a model of a 16550
 * at 115200 baud in virtual time, since QEMU's own UART is never busy. */
#include <pcsampler.h>
#include <stdio.h>

#undef main
int pctest_main(void);

#ifndef RATE
#define RATE 0
#endif

#ifdef MODEL_THE_LINE
#include "base.h"

enum {
    COM1_DATA = 0x3f8,
    FIFO_BYTES = 16,
    NANOSECONDS_A_BYTE = 86806
};

/* Like the chip, it tells only when its FIFO is quite empty. */
static unsigned send_slowly(const char *text, unsigned length)
{
    static unsigned long long line_free_at;
    unsigned long long time = now();

    if (time + NANOSECONDS_A_BYTE < line_free_at)
        return 0;
    length = length < FIFO_BYTES ? length : FIFO_BYTES;
    line_free_at = (time > line_free_at ? time : line_free_at) + length * NANOSECONDS_A_BYTE;
    for (unsigned i = 0; i < length; i++)
        port_write(COM1_DATA, (unsigned char)text[i]);
    return length;
}
#else
#define send_slowly 0
#endif

int main(void)
{
    static const PCsamp_config config = {.rate = RATE, .stream = 1, .output = send_slowly};
    int error = PCsamp_configure(&config);

    if (error)
        return -error;
    pctest_main();
    PCsamp_dump();
    printf("dumped\n");
    return 0;
}
