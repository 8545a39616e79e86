/* The HPET's timer 2 as an NMI clock: by a message where it can send one, else by the I/O APIC. */
#include "apic.h"
#include "clock.h"
#include "memory.h"
#include "nmi.h"
#include "processors.h"
#include "settings.h"
#include "x86.h"

#define FEMTOSECONDS_A_SECOND 1000000000000000ULL
#define MESSAGE_TO_APIC       0xfee00000U

enum {
    HPET_CAPABILITIES = 0x000,
    HPET_FEMTOSECONDS = 0x004, /* of one count */
    HPET_CONTROL = 0x010,
    HPET_COUNTER = 0x0f0,
    TIMER_CONTROL = 0x140,
    TIMER_PINS = 0x144,
    TIMER_COMPARATOR = 0x148,
    TIMER_MESSAGE_DATA = 0x150,
    TIMER_MESSAGE_ADDRESS = 0x154,

    HPET_LAST_TIMER_SHIFT = 8,
    HPET_ENABLED = 1,
    TIMER_ENABLED = 1 << 2,
    TIMER_PERIODIC = 1 << 3,
    TIMER_CAN_BE_PERIODIC = 1 << 4,
    TIMER_SET_COMPARATOR = 1 << 6,
    TIMER_32_BITS = 1 << 8,
    TIMER_PIN_SHIFT = 9,
    TIMER_SENDS_MESSAGE = 1 << 14,
    TIMER_CAN_SEND_MESSAGE = 1 << 15,
    MESSAGE_DESTINATION_SHIFT = 12,

    TIMER_NUMBER = 2,
    SHORTEST_COUNT_FS = 1000000,
    LONGEST_COUNT_FS = 100000000,
    LONGEST_PERIOD = 1 << 30,
    WRITE_COUNTS = 64, /* a comparator must not be passed before it is written */
    FIRST_FREE_PIN = 20,
    LAST_PIN = 23
};

static pcsamp_word hpet_as_found, timer_as_found, control;
static pcsamp_word due, period;
static int is_mapped;
static int will_wrap; /* a one-shot also fires when the counter wraps */

static inline volatile pcsamp_word *hpet(unsigned offset)
{
    return device_register(pcsamp_settings.hpet, offset);
}

static int has_come(pcsamp_word time)
{
    return (int)(*hpet(HPET_COUNTER) - time) >= 0;
}

static void set_due(pcsamp_word time)
{
    will_wrap = time < due && !(control & TIMER_PERIODIC);
    due = time;
    if (control & TIMER_PERIODIC)
        *hpet(TIMER_CONTROL) = control | TIMER_SET_COMPARATOR;
    *hpet(TIMER_COMPARATOR) = due;
    if (control & TIMER_PERIODIC)
        *hpet(TIMER_COMPARATOR) = period;
}

static enum pcsamp_nmi identify(void)
{
    is_mapped = pcsamp_device_is_mapped(pcsamp_settings.hpet);
    if (!is_mapped || has_come(due))
        return PCSAMP_NMI_TICK;
    if (will_wrap) {
        will_wrap = 0;
        return PCSAMP_NMI_ECHO;
    }
    return control & TIMER_PERIODIC ? PCSAMP_NMI_MAYBE_ECHO : PCSAMP_NMI_FOREIGN;
}

static void rearm(void)
{
    if (!is_mapped) {
        pcsamp_core.clock_taken = 1;
        return;
    }

    pcsamp_word repeat = due + period;
    period = pcsamp_next_period();
    /* A fixed period keeps its phase, unless that would leave the program next to no time. */
    if (pcsamp_period_is_fixed() && !has_come(repeat - period / 4))
        set_due(repeat);
    else
        set_due(*hpet(HPET_COUNTER) + period);
}

/* Returns 0 or an error, and adds the route to `control`. */
static int route(void)
{
    if (timer_as_found & TIMER_CAN_SEND_MESSAGE) {
        *hpet(TIMER_MESSAGE_DATA) = APIC_AS_NMI;
        *hpet(TIMER_MESSAGE_ADDRESS) = MESSAGE_TO_APIC | pcsamp_apic_id()
                                                             << MESSAGE_DESTINATION_SHIFT;
        control |= TIMER_SENDS_MESSAGE;
        return 0;
    }
    for (unsigned pin = FIRST_FREE_PIN; pin <= LAST_PIN; pin++) {
        if ((*hpet(TIMER_PINS) >> pin & 1) && pcsamp_apic_check_pin(pin) == 0) {
            pcsamp_apic_route_pin(pin);
            control |= pin << TIMER_PIN_SHIFT;
            return 0;
        }
    }
    return PCSAMP_ERROR_NO_CLOCK;
}

static int start_timer(void)
{
    if (!pcsamp_memory_probe((pcsamp_word)pcsamp_settings.hpet))
        return PCSAMP_ERROR_UNMAPPED;

    pcsamp_word femtoseconds = *hpet(HPET_FEMTOSECONDS);
    if (femtoseconds < SHORTEST_COUNT_FS || femtoseconds > LONGEST_COUNT_FS ||
        (*hpet(HPET_CAPABILITIES) >> HPET_LAST_TIMER_SHIFT & 31) < TIMER_NUMBER)
        return PCSAMP_ERROR_NO_CLOCK;
    hpet_as_found = *hpet(HPET_CONTROL);
    timer_as_found = *hpet(TIMER_CONTROL);
    if (timer_as_found & TIMER_ENABLED)
        return PCSAMP_ERROR_CLOCK_IN_USE;

    /* QEMU's instruction clock changes CPU only at a timer's deadline, so with several CPUs the
     * deadlines must keep coming while this one waits its turn. */
    int periodic = pcsamp_settings.cpus > 1 && (timer_as_found & TIMER_CAN_BE_PERIODIC);
    control = TIMER_32_BITS | (periodic ? TIMER_PERIODIC : 0U);
    int error =
        pcsamp_set_period((unsigned)divide(FEMTOSECONDS_A_SECOND, femtoseconds), LONGEST_PERIOD);
    if (error || (error = route()) != 0)
        return error;

    period = pcsamp_core.period;
    *hpet(TIMER_CONTROL) = control;
    control |= TIMER_ENABLED;
    set_due(*hpet(HPET_COUNTER) + LONGEST_PERIOD); /* keeps it quiet while it is switched on */
    *hpet(TIMER_CONTROL) = control;
    *hpet(HPET_CONTROL) = hpet_as_found | HPET_ENABLED;

    pcsamp_word first = WRITE_COUNTS + pcsamp_first_period();
    due = *hpet(HPET_COUNTER);
    set_due(due + first);
    return 0;
}

static void stop_timer(void)
{
    if (!pcsamp_device_is_mapped(pcsamp_settings.hpet))
        return;
    pcsamp_core.clock_taken |=
        !(*hpet(TIMER_CONTROL) & TIMER_ENABLED) || !(*hpet(HPET_CONTROL) & HPET_ENABLED);
    *hpet(TIMER_CONTROL) = control & ~(pcsamp_word)TIMER_ENABLED;
    *hpet(TIMER_CONTROL) = timer_as_found;
    if (!(hpet_as_found & HPET_ENABLED))
        *hpet(HPET_CONTROL) &= ~(pcsamp_word)HPET_ENABLED;
    if (!(control & TIMER_SENDS_MESSAGE))
        pcsamp_core.clock_taken |= !pcsamp_apic_return_pin();
}

static int start(void)
{
    static const struct pcsamp_nmi_timer timer = {start_timer, stop_timer, identify, rearm};

    return pcsamp_nmi_start(&timer);
}

const struct pcsamp_clock pcsamp_hpet_nmi_clock = {start, pcsamp_nmi_stop};
