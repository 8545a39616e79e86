#include "qemu/halt.h"

#include "qemu/crash.h"
#include "qemu/stack_scan.h"

enum {
    POLL_MICROSECONDS = 100000,
    /* One poll is too few: a CPU may be waiting for another's start-up signal, or for an NMI. */
    EQUAL_POLLS = 4
};

typedef struct {
    guint hash, equal_polls;
    Address pc, stack; /* where it was last stuck */
    Ending ending;     /* and what that would mean */
} Stillness;

/* Returns whether the CPU has long been halted with interrupts off, or in an endless loop. */
static bool count_poll(const HaltWatch *watch, const CpuState *cpu, Stillness *still)
{
    bool sleeps = cpu->is_halted && !cpu->takes_interrupts;
    guint hash = sleeps ? cpu->hash : (guint)cpu->stack;

    if (sleeps || (watch->program && cpu_spins_for_ever(cpu, watch->program))) {
        still->equal_polls = hash == still->hash ? still->equal_polls + 1 : 1;
        still->hash = hash;
        return still->equal_polls >= EQUAL_POLLS;
    }
    if (cpu->takes_interrupts || !watch->expects_nmis)
        still->equal_polls = 0;
    return false;
}

/* With interrupts on, a handler may be waiting for the scheduler to take its task away. */
static bool has_crashed(const HaltWatch *watch, Monitor *monitor, const CpuState *cpu,
                        Stillness *still)
{
    if (!still->ending.kind || still->pc != cpu->pc || still->stack != cpu->stack)
        still->ending = crash_examine(monitor, cpu, watch->program);
    still->pc = cpu->pc;
    still->stack = cpu->stack;
    return still->ending.kind == ENDED_BY_PANIC ||
           (still->ending.kind == ENDED_IN_HANDLER && !cpu->takes_interrupts);
}

Ending halt_watch_poll(HaltWatch *watch, Monitor *monitor, Address *pc)
{
    if (!monitor->is_ready || g_get_monotonic_time() - watch->last_poll < POLL_MICROSECONDS)
        return (Ending){0};

    g_autoptr(GArray) cpus = cpu_states_read(monitor);
    bool all_have_halted = cpus->len > 0;

    watch->last_poll = g_get_monotonic_time();
    if (!watch->cpus)
        watch->cpus = g_array_new(FALSE, TRUE, sizeof(Stillness));
    g_array_set_size(watch->cpus, cpus->len);
    for (guint i = 0; i < cpus->len; i++) {
        const CpuState *cpu = &g_array_index(cpus, CpuState, i);
        Stillness *still = &g_array_index(watch->cpus, Stillness, i);

        *pc = cpu->pc;
        if (count_poll(watch, cpu, still) && has_crashed(watch, monitor, cpu, still))
            return still->ending;
        all_have_halted &=
            still->equal_polls >= EQUAL_POLLS && cpu->is_halted && !cpu->takes_interrupts;
    }
    return all_have_halted ? g_array_index(watch->cpus, Stillness, 0).ending : (Ending){0};
}

void halt_watch_clear(HaltWatch *watch)
{
    g_clear_pointer(&watch->cpus, g_array_unref);
}
