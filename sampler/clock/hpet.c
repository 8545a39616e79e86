/* The HPET's timer 2 as an NMI clock: by a message where it can send one, else by the I/O APIC. */
#include "clock/nmi.h"
#include "x86/apic.h"
#include "x86/memory.h"
#include "x86/processors.h"
#include "x86/x86.h"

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
    WRITE_COUNTS = 128, /* that a write may take to reach the comparator */
    MAX_WRITES = 20,
    MAX_STRAYS = 2, /* one NMI that the CPU has latched, and one behind that */
    FIRST_FREE_PIN = 20,
    LAST_PIN = 23,
    BY_MESSAGE = 0 /* in place of a pin */
};

static volatile void *device;
static struct pcsamp_page_memo device_page;
static pcsamp_word hpet_as_found, timer_as_found, control, period;
static volatile pcsamp_word due;
static volatile int is_starting;
/* NMIs that may yet come from comparators that were replaced, or from the counter's wrap, at which
 * a one-shot fires too. */
static unsigned strays;

static inline volatile pcsamp_word *hpet(unsigned offset)
{
    return device_register(device, offset);
}

static inline int has_come(pcsamp_word time)
{
    return (int)(*hpet(HPET_COUNTER) - time) >= 0;
}

static inline void write_due(pcsamp_word time)
{
    if (RARELY(control & TIMER_PERIODIC)) {
        *hpet(TIMER_CONTROL) = control | TIMER_SET_COMPARATOR;
        *hpet(TIMER_COMPARATOR) = time;
        *hpet(TIMER_COMPARATOR) = period;
    } else {
        strays += time < due;
        *hpet(TIMER_COMPARATOR) = time;
    }
    due = time;
}

/* A comparator that the counter has passed as it is written stays silent for a whole lap, or fires
 * at once, or just makes it. So it is replaced by later and later ones, until one is safe. */
RARE_PATH static void replace_late_comparator(void)
{
    for (unsigned writes = 1; has_come(due - WRITE_COUNTS); writes++) {
        if (writes == MAX_WRITES) {
            pcsamp_running_clock.loss = PCSAMP_LOSS_SILENT;
            return;
        }
        strays = MAX_STRAYS;
        write_due(*hpet(HPET_COUNTER) + ((pcsamp_word)WRITE_COUNTS << writes));
    }
}

static enum pcsamp_nmi identify(void)
{
    if (RARELY(!pcsamp_memory_still_has(&device_page, (pcsamp_word)device))) {
        pcsamp_running_clock.loss = PCSAMP_LOSS_UNMAPPED;
        return PCSAMP_NMI_TICK;
    }
    if (RARELY(is_starting))
        return PCSAMP_NMI_ECHO;
    if (has_come(due))
        return PCSAMP_NMI_TICK;
    if (strays) {
        strays--;
        return PCSAMP_NMI_ECHO;
    }
    return control & TIMER_PERIODIC ? PCSAMP_NMI_MAYBE_ECHO : PCSAMP_NMI_FOREIGN;
}

static inline void set_due(pcsamp_word time)
{
    write_due(time);
    if (RARELY(has_come(time - WRITE_COUNTS)))
        replace_late_comparator();
}

/* A fixed period keeps its phase, unless that would leave the program next to no time. */
RARE_PATH static void rearm_in_any_mode(void)
{
    if (pcsamp_running_clock.loss)
        return;

    pcsamp_word now = *hpet(HPET_COUNTER);
    int keeps_phase = pcsamp_periods.spread == 1 && now - due < period - period / 4;

    strays -= strays != 0;
    set_due((keeps_phase ? due : now) + period);
}

static void rearm(void)
{
    period = pcsamp_next_period();
    if (RARELY(strays | pcsamp_running_clock.loss | (control & TIMER_PERIODIC)) ||
        RARELY(pcsamp_periods.spread == 1))
        rearm_in_any_mode();
    else
        set_due(*hpet(HPET_COUNTER) + period);
}

/* Returns BY_MESSAGE, a free pin of the I/O APIC, or an error. */
static int find_route(volatile void *base)
{
    int error = PCSAMP_ERROR_NO_CLOCK;

    if (*device_register(base, TIMER_CONTROL) & TIMER_CAN_SEND_MESSAGE)
        return BY_MESSAGE;
    for (int pin = FIRST_FREE_PIN; pin <= LAST_PIN; pin++)
        if (*device_register(base, TIMER_PINS) >> pin & 1 &&
            (error = pcsamp_apic_check_pin((unsigned)pin)) == 0)
            return pin;
    return error;
}

static int make_plan(const PCsamp_config *config, struct pcsamp_plan *plan)
{
    volatile void *base = config->hpet;

    if (!pcsamp_memory_probe((pcsamp_word)base))
        return PCSAMP_ERROR_UNMAPPED;

    pcsamp_word femtoseconds = *device_register(base, HPET_FEMTOSECONDS);
    if (femtoseconds < SHORTEST_COUNT_FS || femtoseconds > LONGEST_COUNT_FS ||
        (*device_register(base, HPET_CAPABILITIES) >> HPET_LAST_TIMER_SHIFT & 31) < TIMER_NUMBER)
        return PCSAMP_ERROR_NO_CLOCK;
    if (*device_register(base, TIMER_CONTROL) & TIMER_ENABLED)
        return PCSAMP_ERROR_CLOCK_IN_USE;

    unsigned hz = (unsigned)divide(FEMTOSECONDS_A_SECOND, femtoseconds);
    int error = pcsamp_plan_period(config, plan, hz, LONGEST_PERIOD), route = find_route(base);
    return error ? error : route < 0 ? route : 0;
}

/* Returns the bits of the timer's control that choose the route. */
static pcsamp_word open_route(void)
{
    unsigned pin = (unsigned)find_route(device);

    if (pin != BY_MESSAGE) {
        pcsamp_apic_route_pin(pin);
        return pin << TIMER_PIN_SHIFT;
    }
    *hpet(TIMER_MESSAGE_DATA) = APIC_AS_NMI;
    *hpet(TIMER_MESSAGE_ADDRESS) = MESSAGE_TO_APIC | pcsamp_apic_id() << MESSAGE_DESTINATION_SHIFT;
    return TIMER_SENDS_MESSAGE;
}

/* Unlike a tick, this can be interrupted by the NMI, which is ignored while `due` changes. */
static void set_first_due(pcsamp_word lead)
{
    for (unsigned writes = 0; writes < MAX_WRITES; writes++) {
        is_starting = 1;
        due = *hpet(HPET_COUNTER);
        write_due(due + lead + ((pcsamp_word)WRITE_COUNTS << (writes + 1)));
        is_starting = 0;
        if (!has_come(due - WRITE_COUNTS))
            return;
        strays = MAX_STRAYS;
    }
}

static int start_timer(const PCsamp_config *config)
{
    device = config->hpet;
    device_page.cr0 = 0;
    hpet_as_found = *hpet(HPET_CONTROL);
    timer_as_found = *hpet(TIMER_CONTROL);

    /* QEMU's instruction clock changes CPU only at a timer's deadline, so with several CPUs the
     * deadlines must keep coming while this one waits its turn. */
    int periodic = config->cpus > 1 && (timer_as_found & TIMER_CAN_BE_PERIODIC);
    control = TIMER_32_BITS | (periodic ? TIMER_PERIODIC : 0U) | open_route();
    period = pcsamp_mean_period();
    *hpet(TIMER_CONTROL) = control;
    control |= TIMER_ENABLED;
    write_due(*hpet(HPET_COUNTER) + LONGEST_PERIOD); /* keeps it quiet while it is switched on */
    *hpet(TIMER_CONTROL) = control;
    *hpet(HPET_CONTROL) = hpet_as_found | HPET_ENABLED;
    strays = 0;
    set_first_due(pcsamp_first_period());
    return 0;
}

static enum pcsamp_loss stop_timer(void)
{
    if (!pcsamp_device_is_mapped(device))
        return PCSAMP_LOSS_UNMAPPED;

    int is_ours = *hpet(TIMER_CONTROL) & TIMER_ENABLED && *hpet(HPET_CONTROL) & HPET_ENABLED;
    *hpet(TIMER_CONTROL) = control & ~(pcsamp_word)TIMER_ENABLED;
    *hpet(TIMER_CONTROL) = timer_as_found;
    if (!(hpet_as_found & HPET_ENABLED))
        *hpet(HPET_CONTROL) &= ~(pcsamp_word)HPET_ENABLED;
    if (!(control & TIMER_SENDS_MESSAGE))
        is_ours &= pcsamp_apic_return_pin();
    return is_ours ? pcsamp_running_clock.loss : PCSAMP_LOSS_NMI_TIMER;
}

static int start(const PCsamp_config *config,
                 __attribute__((unused)) const struct pcsamp_plan *plan)
{
    static const struct pcsamp_nmi_timer timer = {start_timer, stop_timer, identify, rearm};

    return pcsamp_nmi_start(&timer, config);
}

const struct pcsamp_clock pcsamp_hpet_nmi_clock = {PCSAMP_CLOCK_HPET_NMI, make_plan, start,
                                                   pcsamp_nmi_stop};
