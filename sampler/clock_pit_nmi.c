/* The PIT as an NMI clock, through the I/O APIC, for a kernel that has no use for it. */
#include "apic.h"
#include "clock.h"
#include "nmi.h"
#include "x86.h"

enum {
    PIT_PIN = 2
};

/* Only a one-shot can say whether it has fired. */
static enum pcsamp_nmi identify(void)
{
    return pcsamp_pit_status() & PIT_OUTPUT_HIGH ? PCSAMP_NMI_TICK : PCSAMP_NMI_FOREIGN;
}

static void rearm(void)
{
    unsigned period = pcsamp_next_period();

    /* It has counted on past zero, and a fixed period leaves that much out. */
    if (pcsamp_period_is_fixed()) {
        unsigned late = PIT_LONGEST - pcsamp_pit_count() + 1;
        period -= late < period / 2 ? late : 0;
    }
    pcsamp_pit_load(period);
}

static int start_timer(void)
{
    if (!(port_read(PIC_MASK) & PIC_IRQ0_BIT))
        return PCSAMP_ERROR_CLOCK_IN_USE;

    int error = pcsamp_set_period(PIT_HZ, PIT_LONGEST - 1);
    if (error || (error = pcsamp_apic_check_pin(PIT_PIN)) != 0)
        return error;
    pcsamp_pit_borrow();
    port_write(PIT_CONTROL, PIT_ONE_SHOT);
    pcsamp_pit_load(PIT_LONGEST); /* keeps it quiet while the pin is routed */
    pcsamp_apic_route_pin(PIT_PIN);
    pcsamp_pit_load(pcsamp_first_period());
    return 0;
}

static void stop_timer(void)
{
    int timer_is_ours = (pcsamp_pit_status() & PIT_SETTING) == PIT_ONE_SHOT;

    pcsamp_core.clock_taken |= !pcsamp_apic_return_pin() || !timer_is_ours;
    if (timer_is_ours)
        pcsamp_pit_return();
}

static int start(void)
{
    static const struct pcsamp_nmi_timer timer = {start_timer, stop_timer, identify, rearm};

    return pcsamp_nmi_start(&timer);
}

const struct pcsamp_clock pcsamp_pit_nmi_clock = {start, pcsamp_nmi_stop};
