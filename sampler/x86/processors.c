#include "x86/processors.h"

#include "x86/x86.h"

enum {
    EDX_TSC = 1 << 4,
    EDX_APIC = 1 << 9,
    ECX_X2APIC = 1 << 21,
    ECX_HYPERVISOR_SHIFT = 31,
    EBX_APIC_ID_SHIFT = 24
};

struct features {
    pcsamp_word ebx, ecx, edx;
};

unsigned pcsamp_cpu_count = 1;
static volatile pcsamp_word owners[PCSAMP_CPU_MAX]; /* APIC ids, plus one */
static volatile pcsamp_word locked;

/* Inlined, because a returned struct would be copied with memcpy. */
static inline __attribute__((always_inline)) void cpuid(struct features *features)
{
    pcsamp_word leaf = 1;

    __asm__ volatile("cpuid"
                     : "+a"(leaf), "=b"(features->ebx), "=c"(features->ecx), "=d"(features->edx));
}

/* Only a CPU that has CPUID lets its flag be changed. */
static void read_features(struct features *features)
{
    pcsamp_word eflags = read_eflags();

    write_eflags(eflags ^ EFLAGS_HAS_CPUID);
    pcsamp_word changed = read_eflags() ^ eflags;
    write_eflags(eflags);

    features->ebx = features->ecx = features->edx = 0;
    if (changed & EFLAGS_HAS_CPUID)
        cpuid(features);
}

int pcsamp_has_tsc(void)
{
    struct features features;

    read_features(&features);
    return (features.edx & EDX_TSC) != 0;
}

int pcsamp_has_apic(void)
{
    struct features features;

    read_features(&features);
    return (features.edx & EDX_APIC) != 0;
}

int pcsamp_has_x2apic(void)
{
    struct features features;

    read_features(&features);
    return (features.ecx & ECX_X2APIC) != 0;
}

int pcsamp_under_hypervisor(void)
{
    struct features features;

    read_features(&features);
    return (int)(features.ecx >> ECX_HYPERVISOR_SHIFT);
}

/* From CPUID, which works whatever is mapped. */
unsigned pcsamp_apic_id(void)
{
    struct features features;

    cpuid(&features);
    return features.ebx >> EBX_APIC_ID_SHIFT;
}

void pcsamp_count_cpus(unsigned count)
{
    if (count == pcsamp_cpu_count)
        return;
    for (unsigned cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++)
        owners[cpu] = 0;
    pcsamp_cpu_count = count;
}

/* Returns the number's owner. A machine with several CPUs has CMPXCHG. */
static pcsamp_word claim(unsigned cpu, pcsamp_word claimant)
{
    pcsamp_word owner = owners[cpu];

    if (owner == 0)
        __asm__ volatile("lock cmpxchgl %2, %1" : "+a"(owner), "+m"(owners[cpu]) : "r"(claimant));
    return owner ? owner : claimant;
}

unsigned pcsamp_find_cpu(void)
{
    unsigned id = pcsamp_apic_id();

    for (unsigned i = 0; i < pcsamp_cpu_count; i++) {
        unsigned cpu = (id + i) % pcsamp_cpu_count;
        if (claim(cpu, id + 1) == id + 1)
            return cpu;
    }
    return PCSAMP_CPU_MAX;
}

pcsamp_word pcsamp_lock(void)
{
    pcsamp_word eflags = disable_interrupts();

    while (exchange(&locked, 1))
        relax();
    return eflags;
}

void pcsamp_unlock(pcsamp_word eflags)
{
    exchange(&locked, 0);
    write_eflags(eflags);
}
