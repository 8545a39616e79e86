/* Channel 0 of the 8254 timer. */
#ifndef PCSAMP_PIT_H
#define PCSAMP_PIT_H

#include "x86/x86.h"

enum {
    PIT_HZ = 1193182,
    PIT_LONGEST = 0x10000, /* a count of 0 */
    PIT_COUNT = 0x40,
    PIT_CONTROL = 0x43,

    PIT_LATCH_COUNT = 0x00,
    PIT_ONE_SHOT = 0x30,
    PIT_PERIODIC = 0x34,
    PIT_SQUARE_WAVE = 0x36,
    PIT_LATCH_STATUS = 0xe2,

    PIT_OUTPUT_HIGH = 0x80,
    PIT_SETTING = 0x3f /* the status repeats these bits of the control word */
};

static inline unsigned pit_status(void)
{
    port_write(PIT_CONTROL, PIT_LATCH_STATUS);
    return port_read(PIT_COUNT);
}

static inline unsigned pit_count(void)
{
    port_write(PIT_CONTROL, PIT_LATCH_COUNT);

    unsigned count = port_read(PIT_COUNT);
    count |= (unsigned)port_read(PIT_COUNT) << 8;
    return count ? count : PIT_LONGEST;
}

static inline void pit_load(unsigned count)
{
    port_write(PIT_COUNT, (unsigned char)count);
    port_write(PIT_COUNT, (unsigned char)(count >> 8));
}

#endif
