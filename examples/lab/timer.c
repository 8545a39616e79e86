/* Times a loop by reading the timer's count before and after it. */
#include <cpu.h>
#include <stdio.h>
#include <timer.h>

#define COUNTS_PER_MILLISECOND 1193

static unsigned short read_timer(void)
{
    /* The latch holds the count still while its two bytes are read. */
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_LATCH);
    int low = inpt(TIMER0_COUNT_PORT);
    int high = inpt(TIMER0_COUNT_PORT);

    return (unsigned short)(high << 8 | low);
}

int main(void)
{
    /* Count down from 65536, written as 0, again and again: 55 ms a round. */
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, 0);
    outpt(TIMER0_COUNT_PORT, 0);

    for (int loops = 25000; loops <= 100000; loops *= 2) {
        unsigned short before = read_timer();

        for (volatile int loop = 0; loop < loops; loop++)
            continue;

        /* In 16 bits the difference is right even if the count has started again. */
        unsigned short counts = before - read_timer();

        printf("%6d loops: %5d counts, %5d us\n", loops, counts,
               counts * 1000 / COUNTS_PER_MILLISECOND);
    }
    return 0;
}
