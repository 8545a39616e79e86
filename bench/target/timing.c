/* Workloads that attack the sampler's clock. Their parameter is a length of time, in hundredths of
 * the sampler's period. */
#include <cpu.h>
#include <pic.h>

#include "workloads.h"

enum {
    TURNS_BETWEEN_LOOKS = 4, /* at the clock */

    RTC_INDEX = 0x70,
    RTC_DATA = 0x71,
    RTC_IRQ = 8,
    RTC_A = 0x0a,
    RTC_A_1024_HZ = 0x26,
    RTC_B = 0x0b,
    RTC_B_PERIODIC = 0x42,
    RTC_C = 0x0c
};

/* In 1/256 ns, so that rounds stay in step with a period that is no whole number. */
static unsigned long long deadline;
static volatile unsigned rtc_interrupts;

static unsigned long long percent_of_length(unsigned percent)
{
    return (unsigned long long)(settings.period / 100) * settings.parameter / 100 * percent;
}

static inline __attribute__((always_inline)) void spin_until(unsigned long long time)
{
    while (now() < time >> 8)
        spin(TURNS_BETWEEN_LOOKS);
}

DISTINCT static void major_part(unsigned long long until)
{
    spin_until(until);
}

DISTINCT static void minor_part(unsigned long long until)
{
    spin_until(until);
}

void lock_step_round(void)
{
    static unsigned long long length, major_length;

    if (!deadline) {
        length = (unsigned long long)settings.period * settings.parameter / 100;
        major_length = percent_of_length(94);
        deadline = now() << 8;
    }
    major_part(deadline + major_length);
    deadline += length;
    minor_part(deadline);
}

DISTINCT static void with_interrupts_off(unsigned long long length)
{
    __asm__ volatile("cli");
    unsigned long long until = (now() << 8) + length;
    spin_until(until);
    __asm__ volatile("sti");
}

DISTINCT static void with_interrupts_on(unsigned long long length)
{
    unsigned long long until = (now() << 8) + length;
    spin_until(until);
}

void masked_round(void)
{
    static unsigned long long length;

    if (!length)
        length = percent_of_length(100);
    with_interrupts_off(length);
    with_interrupts_on(length);
}

DISTINCT static void serve_device(void)
{
    unsigned long long until = (now() << 8) + percent_of_length(100);
    spin_until(until);
}

extern IntHandler irq8inthand;
void irq8inthandc(void);

void irq8inthandc(void)
{
    outpt(RTC_INDEX, RTC_C);
    inpt(RTC_DATA);
    serve_device();
    rtc_interrupts++;
    pic_end_int2();
}

static void start_rtc(void)
{
    static int is_started;

    if (is_started++)
        return;
    set_intr_gate(IRQ_TO_INT_N_SHIFT + RTC_IRQ, irq8inthand);
    outpt(RTC_INDEX, RTC_A);
    outpt(RTC_DATA, RTC_A_1024_HZ);
    outpt(RTC_INDEX, RTC_B);
    outpt(RTC_DATA, RTC_B_PERIODIC);
    pic_enable_irq(RTC_IRQ);
}

/* The interrupts strike in every kind of frame. */
void handler_round(void)
{
    start_rtc();
    tiny_round();
    odd_frames_round();
}

DISTINCT static void wait_for_device(void)
{
    for (unsigned seen = rtc_interrupts; seen == rtc_interrupts;)
        __asm__ volatile("hlt");
}

void idle_round(void)
{
    start_rtc();
    wait_for_device();
    with_interrupts_on(percent_of_length(100));
}
