/* Measures the TSC against the PIT, in whatever mode the program runs that. */
#include "clock/tsc.h"

#include "x86/pit.h"
#include "x86/processors.h"

enum {
    WINDOW_COUNTS = 2048,
    MAX_POLLS = 1 << 17,
    STALLED_POLLS = 4096
};

/* Times the stretches from one change of the count to the next, leaving out the reloads. */
static pcsamp_word measure_window(unsigned counts_per_clock)
{
    unsigned counts = 0, previous = pit_count();
    unsigned long long cycles = 0, changed = 0;

    for (unsigned polls = 0; counts < WINDOW_COUNTS * counts_per_clock; polls++) {
        unsigned count = pit_count();
        unsigned long long now = read_tsc();

        if (polls == MAX_POLLS || (polls == STALLED_POLLS && !changed))
            return 0;
        if (count == previous)
            continue;
        if (changed && count < previous) {
            counts += previous - count;
            cycles += now - changed;
        }
        previous = count;
        changed = now;
    }
    return (pcsamp_word)divide(cycles * PIT_HZ * counts_per_clock, counts * 1000);
}

pcsamp_word pcsamp_measure_cycle_khz(void)
{
    if (!pcsamp_has_tsc())
        return 0;

    pcsamp_word eflags = disable_interrupts();
    unsigned step = (pit_status() & PIT_SQUARE_WAVE) == PIT_SQUARE_WAVE ? 2 : 1;
    pcsamp_word a = measure_window(step), b = measure_window(step), c = measure_window(step);
    write_eflags(eflags);

    /* The median, since an emulator's host can stall any one of them. */
    pcsamp_word low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}
