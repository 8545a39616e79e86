#include "nmi.h"

#include "apic.h"
#include "memory.h"
#include "processors.h"
#include "settings.h"
#include "x86.h"

enum {
    NMI_VECTOR = 2,
    SETTLING_POLLS = 16
};

static const struct pcsamp_nmi_timer *timer;
static unsigned leader;
static int holds_vector;
static volatile int ticking, last_tick_possible;
static volatile pcsamp_word ticks_passed_on;

/* The last is shared by CPUs that the configuration did not count. */
static struct {
    pcsamp_word ticks_served;
    int echo_possible;
    enum pcsamp_nmi present;
} cpus[PCSAMP_CPU_MAX + 1];

static enum pcsamp_nmi identify_on_leader(unsigned pc)
{
    static unsigned pc_of_tick;

    if (!ticking) {
        int possible = last_tick_possible;
        last_tick_possible = 0;
        return possible ? PCSAMP_NMI_ECHO : PCSAMP_NMI_FOREIGN;
    }

    /* An NMI that waited for a tick to end comes before the program has moved. */
    enum pcsamp_nmi nmi = timer->identify();
    if (nmi == PCSAMP_NMI_MAYBE_ECHO) {
        int follows_tick = cpus[leader].present == PCSAMP_NMI_TICK && pc == pc_of_tick;
        return follows_tick ? PCSAMP_NMI_ECHO : PCSAMP_NMI_FOREIGN;
    }
    pc_of_tick = pc;
    if (nmi == PCSAMP_NMI_TICK && pcsamp_settings.cpus > 1) {
        ticks_passed_on++;
        pcsamp_apic_nmi_to_others();
    }
    return nmi;
}

/* If two ticks are owed, their NMIs may have merged or one may be yet to come, even later. */
static enum pcsamp_nmi identify_on_follower(unsigned cpu)
{
    pcsamp_word owed = ticks_passed_on - cpus[cpu].ticks_served;
    int echo_possible = cpus[cpu].echo_possible || cpu == PCSAMP_CPU_MAX;

    cpus[cpu].ticks_served += owed;
    cpus[cpu].echo_possible = owed > 1 || (owed == 1 && echo_possible);
    return owed ? PCSAMP_NMI_TICK : echo_possible ? PCSAMP_NMI_ECHO : PCSAMP_NMI_FOREIGN;
}

static int sample_due(unsigned pc)
{
    unsigned cpu = pcsamp_this_cpu();

    cpus[cpu].present = cpu == leader ? identify_on_leader(pc) : identify_on_follower(cpu);
    return cpus[cpu].present == PCSAMP_NMI_TICK;
}

static pcsamp_handler *rearm(void)
{
    unsigned cpu = pcsamp_this_cpu();

    if (cpus[cpu].present == PCSAMP_NMI_FOREIGN)
        return pcsamp_core.previous;
    if (cpu == leader && cpus[cpu].present == PCSAMP_NMI_TICK && ticking)
        timer->rearm();
    return 0;
}

void pcsamp_nmi_release_vector(void)
{
    if (holds_vector)
        pcsamp_return_vector();
    holds_vector = 0;
}

int pcsamp_nmi_start(const struct pcsamp_nmi_timer *chosen)
{
    if (!pcsamp_has_apic())
        return PCSAMP_ERROR_NO_CLOCK;
    if (pcsamp_settings.cpus > 1 && !pcsamp_memory_probe((pcsamp_word)pcsamp_settings.local_apic))
        return PCSAMP_ERROR_UNMAPPED;

    timer = chosen;
    leader = pcsamp_this_cpu();
    pcsamp_core.sample_due = sample_due;
    pcsamp_core.rearm = rearm;

    int error = holds_vector ? 0 : pcsamp_take_vector(NMI_VECTOR);
    if (error)
        return error;
    holds_vector = 1;
    ticking = 1;
    error = timer->start();
    if (error) {
        ticking = 0;
        pcsamp_nmi_release_vector();
    }
    return error;
}

void pcsamp_nmi_stop(void)
{
    last_tick_possible = 1;
    ticking = 0;
    timer->stop();
    if (pcsamp_settings.cpus > 1)
        return;
    for (unsigned polls = 0; polls < SETTLING_POLLS; polls++)
        port_read(PIC_MASK);
    pcsamp_nmi_release_vector();
}
