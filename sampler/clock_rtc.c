/* The real-time clock's periodic interrupt: on IRQ8, or as an NMI through the I/O APIC.
 * Its index port cannot be read back, so a tick spoils a CMOS access that it interrupts. */
#include "apic.h"
#include "clock.h"
#include "nmi.h"
#include "settings.h"
#include "x86.h"

enum {
    RTC_INDEX = 0x70,
    RTC_DATA = 0x71,
    RTC_RATE = 0x0a,
    RTC_CONTROL = 0x0b,
    RTC_FLAGS = 0x0c,

    RATE_CHOICE = 0x0f, /* choice n gives RTC_HZ >> (n - 1) */
    FASTEST_CHOICE = 3,
    PERIODIC = 0x40, /* in the control and the flags alike */
    ANY_INTERRUPT = 0x70,
    NOTHING_THERE = 0xff,
    RTC_HZ = 32768,

    RTC_IRQ = 8,
    PIC_CASCADE_LINE = 2,
    PIC2_RTC_BIT = 1
};

static unsigned char rate_as_found, masks_as_found[2];

static unsigned char read_rtc(unsigned char index)
{
    port_write(RTC_INDEX, index);
    return port_read(RTC_DATA);
}

static void write_rtc(unsigned char index, unsigned char value)
{
    port_write(RTC_INDEX, index);
    port_write(RTC_DATA, value);
}

/* Takes the power of two that is nearest to the rate. Returns the choice, or an error. */
static int check_rtc(void)
{
    int choice = FASTEST_CHOICE;

    if (read_rtc(RTC_CONTROL) == NOTHING_THERE)
        return PCSAMP_ERROR_NO_CLOCK;
    if (read_rtc(RTC_CONTROL) & ANY_INTERRUPT)
        return PCSAMP_ERROR_CLOCK_IN_USE;
    if (pcsamp_settings.rate > 3U * RTC_HZ >> FASTEST_CHOICE)
        return PCSAMP_ERROR_RATE;
    while (choice < RATE_CHOICE && pcsamp_settings.rate < 3U * RTC_HZ >> (choice + 1))
        choice++;
    pcsamp_set_fixed_period(RTC_HZ, 1U << (choice - 1));
    return choice;
}

static void start_ticking(int choice)
{
    rate_as_found = read_rtc(RTC_RATE);
    write_rtc(RTC_RATE, (unsigned char)((rate_as_found & ~RATE_CHOICE) | choice));
    read_rtc(RTC_FLAGS);
    write_rtc(RTC_CONTROL, read_rtc(RTC_CONTROL) | PERIODIC);
}

static void stop_ticking(void)
{
    unsigned char control = read_rtc(RTC_CONTROL);

    pcsamp_core.clock_taken |= !(control & PERIODIC);
    write_rtc(RTC_CONTROL, control & (unsigned char)~PERIODIC);
    write_rtc(RTC_RATE, rate_as_found);
    read_rtc(RTC_FLAGS);
}

/* ---- On IRQ8 ---- */

static pcsamp_handler *end_interrupt(void)
{
    read_rtc(RTC_FLAGS); /* which lets it interrupt again */
    port_write(PIC2_COMMAND, PIC_END_OF_IRQ);
    port_write(PIC_COMMAND, PIC_END_OF_IRQ + PIC_CASCADE_LINE);
    return 0;
}

static int start_irq8(void)
{
    int choice = check_rtc();
    int error = choice < 0 ? choice : pcsamp_take_vector(pcsamp_core.vector_base + RTC_IRQ);

    if (error)
        return error;
    pcsamp_core.sample_due = 0;
    pcsamp_core.rearm = end_interrupt;
    masks_as_found[0] = port_read(PIC_MASK);
    masks_as_found[1] = port_read(PIC2_MASK);
    start_ticking(choice);
    port_write(PIC2_MASK, masks_as_found[1] & (unsigned char)~PIC2_RTC_BIT);
    port_write(PIC_MASK, masks_as_found[0] & (unsigned char)~(1 << PIC_CASCADE_LINE));
    return 0;
}

/* Polls a PIC for one line alone, and ends that interrupt if it was waiting. */
static void drop_pending(unsigned short command_port, unsigned char line)
{
    unsigned char mask = port_read(command_port + 1);

    port_write(command_port + 1, (unsigned char)~(1 << line));
    port_write(command_port, PIC_POLL);
    if (port_read(command_port) & PIC_POLL_FOUND)
        port_write(command_port, PIC_END_OF_IRQ + line);
    port_write(command_port + 1, mask);
}

static void stop_irq8(void)
{
    if (!pcsamp_return_vector())
        return;
    stop_ticking();

    /* With the second PIC silent, a request that the first still holds from it is stale. */
    unsigned char mask = port_read(PIC2_MASK);
    pcsamp_core.clock_taken |= mask & PIC2_RTC_BIT;
    drop_pending(PIC2_COMMAND, 0);
    port_write(PIC2_MASK, 0xff);
    drop_pending(PIC_COMMAND, PIC_CASCADE_LINE);
    port_write(PIC2_MASK, mask | (masks_as_found[1] & PIC2_RTC_BIT));
    port_write(PIC_MASK, port_read(PIC_MASK) | (masks_as_found[0] & 1 << PIC_CASCADE_LINE));
}

const struct pcsamp_clock pcsamp_rtc_clock = {start_irq8, stop_irq8};

/* ---- As an NMI ---- */

static enum pcsamp_nmi identify(void)
{
    return read_rtc(RTC_FLAGS) & PERIODIC ? PCSAMP_NMI_TICK : PCSAMP_NMI_MAYBE_ECHO;
}

static void keep_ticking(void)
{
}

static int start_timer(void)
{
    int choice = check_rtc();
    int error = choice < 0 ? choice : pcsamp_apic_check_pin(RTC_IRQ);

    if (error)
        return error;
    pcsamp_apic_route_pin(RTC_IRQ);
    start_ticking(choice);
    return 0;
}

static void stop_timer(void)
{
    pcsamp_core.clock_taken |= !pcsamp_apic_return_pin();
    stop_ticking();
}

static int start_nmi(void)
{
    static const struct pcsamp_nmi_timer timer = {start_timer, stop_timer, identify, keep_ticking};

    return pcsamp_nmi_start(&timer);
}

const struct pcsamp_clock pcsamp_rtc_nmi_clock = {start_nmi, pcsamp_nmi_stop};
