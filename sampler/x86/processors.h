/* What this CPU can do, and which of several it is. */
#ifndef PCSAMP_PROCESSORS_H
#define PCSAMP_PROCESSORS_H

#include "format/capture.h"

enum {
    PCSAMP_APIC_IDS = 256
};

int pcsamp_has_tsc(void);
int pcsamp_has_apic(void);
int pcsamp_has_x2apic(void);
int pcsamp_under_hypervisor(void);
/* Only where there is an APIC. */
unsigned pcsamp_apic_id(void);

/* Sets how many CPUs get a number, and forgets the numbers given so far. */
void pcsamp_count_cpus(unsigned count);
extern unsigned pcsamp_cpu_count;
unsigned pcsamp_find_cpu(void);

/* This CPU's number: its APIC id where that is free. PCSAMP_CPU_MAX if all are taken. */
static inline unsigned pcsamp_this_cpu(void)
{
    return pcsamp_cpu_count == 1 ? 0 : pcsamp_find_cpu();
}

/* Keeps other CPUs and maskable interrupts out of the journals. Never for the tick.
 * Returns what to give pcsamp_unlock. */
pcsamp_word pcsamp_lock(void);
void pcsamp_unlock(pcsamp_word eflags);

#endif
