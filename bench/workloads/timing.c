/* Workloads that attack the sampler's clock. Their parameter is a length of time, in hundredths of
 * the sampler's period. */
#include <cpu.h>
#include <pic.h>

#include "workloads.h"

enum {
    SLICES = 20,
    SLICE_TURNS = 16,

    RTC_INDEX = 0x70,
    RTC_DATA = 0x71,
    RTC_IRQ = 8,
    RTC_A = 0x0a,
    RTC_A_1024_HZ = 0x26,
    RTC_B = 0x0b,
    RTC_B_PERIODIC = 0x42,
    RTC_C = 0x0c
};

static volatile unsigned rtc_interrupts;

DISTINCT static void major_part(void)
{
    spin(SLICE_TURNS);
}

DISTINCT static void minor_part(void)
{
    spin(SLICE_TURNS);
}

/* The time of day picks the part, so that the split is 94 to 6 and no tick shifts its phase. */
void lock_step_round(void)
{
    static unsigned long long origin, phase_a_nanosecond; /* a whole turn is 2 ** 64 */

    if (!origin) {
        /* A fixed period, which began just now, will strike well inside the major part. */
        origin = now() - settings.period / 256 / 8;
        phase_a_nanosecond = ~0ULL / settings.period * 256 * 100 / settings.parameter;
    }
    for (int slice = 0; slice < SLICES; slice++) {
        if ((now() - origin) * phase_a_nanosecond < ~0ULL / 100 * 94)
            major_part();
        else
            minor_part();
    }
}

/* For as long as the parameter says, at four instructions a turn. */
static inline __attribute__((always_inline)) void work(void)
{
    unsigned turns = settings.period / 256 / 100 * settings.parameter >> settings.shift >> 2;

    __asm__ volatile("1: nop; nop; decl %0; jnz 1b" : "+r"(turns) : : "cc");
}

DISTINCT static void with_interrupts_off(void)
{
    __asm__ volatile("cli");
    work();
    __asm__ volatile("sti");
}

DISTINCT static void with_interrupts_on(void)
{
    work();
}

void masked_round(void)
{
    with_interrupts_off();
    with_interrupts_on();
}

DISTINCT static void serve_device(void)
{
    work();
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
    with_interrupts_on();
}
