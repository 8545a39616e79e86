/* A program to profile: two seconds of work, some in its own code and some in the library. */
#include <cpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <timer.h>

#include "pcsampler.h"

#define COUNTS_PER_MS 1193
#define TIMER2_GATE   0x61
#define NUMBERS       200

static unsigned checksum;

static int is_prime(unsigned number)
{
    unsigned divisor;

    for (divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

static void count_primes(void)
{
    unsigned number, first = 100000 + (unsigned)rand();

    for (number = first; number < first + NUMBERS; number++)
        checksum += (unsigned)is_prime(number);
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sort_numbers(void)
{
    int numbers[NUMBERS], i;

    for (i = 0; i < NUMBERS; i++)
        numbers[i] = rand();
    qsort(numbers, NUMBERS, sizeof *numbers, compare_numbers);
    checksum += (unsigned)numbers[0];
}

/* Quadratic: strlen walks the whole text to find the end of it, every time. */
static void build_text(void)
{
    char text[NUMBERS * 6 + 1];
    int i;

    text[0] = '\0';
    for (i = 0; i < NUMBERS; i++)
        sprintf(text + strlen(text), "%d ", rand());
    checksum += (unsigned)text[0];
}

/* The sampler has timer 0, so the time is read from timer 2, which counts down and wraps. */
static unsigned read_timer2(void)
{
    unsigned low;

    outpt(TIMER_CNTRL_PORT, TIMER2 | TIMER_LATCH);
    low = inpt(TIMER2_COUNT_PORT);
    return low | (unsigned)inpt(TIMER2_COUNT_PORT) << 8;
}

static void repeat_for(unsigned milliseconds, void (*work)(void))
{
    unsigned elapsed = 0, before, now = read_timer2();

    while (elapsed < milliseconds * COUNTS_PER_MS) {
        work();
        before = now;
        now = read_timer2();
        elapsed += (before - now) & 0xffff;
    }
}

int main(void)
{
    outpt(TIMER2_GATE, 1);
    outpt(TIMER_CNTRL_PORT, TIMER2 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER2_COUNT_PORT, 0);
    outpt(TIMER2_COUNT_PORT, 0);

    PCsamp_on();
    repeat_for(900, count_primes);
    repeat_for(600, sort_numbers);
    repeat_for(500, build_text);
    PCsamp_off();
    PCsamp_histogram();
    return 0;
}
