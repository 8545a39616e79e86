/* The baseline: a sampler as a course would write it. A fixed period on IRQ0, the lab's envelope,
 * and a C handler that stores the PC. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <stdlib.h>
#include <timer.h>

#include "workloads.h"

enum {
    PIT_HZ = 1193182,
    RING_ENTRIES = 1 << 17
};

struct saved_registers {
    unsigned regs[5], pc;
};

static unsigned ring[RING_ENTRIES];
static unsigned taken;

extern IntHandler lab_envelope;
void textbook_tick(struct saved_registers saved);

void textbook_tick(struct saved_registers saved)
{
    ring[taken++ % RING_ENTRIES] = saved.pc;
    pic_end_int();
}

void textbook_on(unsigned rate)
{
    unsigned pit_count = (PIT_HZ + rate / 2) / rate;

    set_intr_gate(IRQ_TO_INT_N_SHIFT + TIMER0_IRQ, lab_envelope);
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | TIMER_MODE_RATEGEN);
    outpt(TIMER0_COUNT_PORT, (unsigned char)pit_count);
    outpt(TIMER0_COUNT_PORT, (unsigned char)(pit_count >> 8));
    pic_enable_irq(TIMER0_IRQ);
}

void textbook_off(void)
{
    pic_disable_irq(TIMER0_IRQ);
}

static int ascending(const void *left, const void *right)
{
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

void textbook_print(void)
{
    unsigned kept = taken < RING_ENTRIES ? taken : RING_ENTRIES;

    qsort(ring, kept, sizeof *ring, ascending);
    for (unsigned first = 0, end = 0; first < kept; first = end) {
        while (end < kept && ring[end] == ring[first])
            end++;
        printf("0x%08x %u\n", ring[first], end - first);
    }
}
