/* A CPU has crashed if it, or one of its callers, is in a function whose name says so, or was
 * entered through the gate of an exception. */
#include "qemu/crash.h"
#include "qemu/stack_scan.h"

bool name_means_panic(const char *name)
{
    static GRegex *pattern;

    if (!pattern)
        pattern =
            g_regex_new("(?i:(?<!no_|non_|not_|without_)panic|rust_begin_unwind|stack_chk_fail)|"
                        "(?<![a-z])(k?(abort|assert)|fatal)|A(bort|BORT|ssert|SSERT)|F(atal|ATAL)",
                        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match(pattern, name, 0, NULL);
}

static gboolean means_panic(gconstpointer name, gconstpointer unused G_GNUC_UNUSED)
{
    return name_means_panic(name);
}

static void name_ending(Ending *ending, const GPtrArray *names, guint first)
{
    if (first < names->len)
        g_strlcpy(ending->function, names->pdata[first], sizeof ending->function);
    if (first + 1 < names->len)
        g_strlcpy(ending->caller, names->pdata[first + 1], sizeof ending->caller);
}

/* Names the ending by the innermost panic, or else the innermost function; `first` is its index. */
static Ending add_panic(Ending ending, GPtrArray *names, guint *first)
{
    *first = 0;
    if (g_ptr_array_find_with_equal_func(names, NULL, means_panic, first) &&
        ending.kind == ENDED_BY_HALT)
        ending.kind = ENDED_BY_PANIC;
    name_ending(&ending, names, *first);
    return ending;
}

Ending crash_examine(Monitor *monitor, const CpuState *cpu, const Program *program)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    return add_panic(scan_stack(monitor, cpu, program, names), names, &(guint){0});
}

static gboolean means_shutdown(gconstpointer name, gconstpointer unused G_GNUC_UNUSED)
{
    return g_regex_match_simple("power_?(off|down)|shut_?down|exit|quit", name,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* Whether the function that the CPU has come to rest in names a port that switches the machine off.
 */
static bool may_switch_off(const Program *program, const CpuState *cpu)
{
    const Symbol *function = program_symbol_at(program, cpu->pc);

    for (Address address = function ? function->address : cpu->pc; address < cpu->pc;) {
        Instruction instruction = instruction_at(program, address, cpu->bits);

        if (is_power_off_port(instruction.constant))
            return true;
        address += instruction.size;
    }
    return false;
}

/* After the shutdown the CPU runs on, perhaps into panic("still on"). So a crash counts only if it
 * led to the shutdown. */
Ending crash_behind_shutdown(Monitor *monitor, const Program *program)
{
    g_autoptr(GArray) cpus = cpu_states_read(monitor);

    for (guint i = 0; i < cpus->len; i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        const CpuState *cpu = &g_array_index(cpus, CpuState, i);
        guint panic, shutdown;
        Ending ending = add_panic(scan_stack(monitor, cpu, program, names), names, &panic);

        if (!ending_is_crash(&ending))
            continue;
        if (g_ptr_array_find_with_equal_func(names, NULL, means_shutdown, &shutdown)
                ? ending.kind == ENDED_IN_HANDLER || shutdown <= panic
                : may_switch_off(program, cpu))
            return ending;
    }
    return (Ending){0};
}

Ending crash_of_culprit(const Program *program, const struct pcsamp_culprit *culprit)
{
    g_autoptr(Symbolizer) symbolizer = symbolizer_new(program);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Ending ending = {.kind = culprit->is_in_handler ? ENDED_IN_HANDLER : ENDED_BY_HALT,
                     culprit->vector};

    for (guint i = 0; i < PCSAMP_REPORTED_CALLERS && culprit->stack[i]; i++)
        add_function_names(names, symbolizer, culprit->stack[i]);
    return add_panic(ending, names, &(guint){0});
}

void ending_name_place(Ending *ending, const Program *program, Address address)
{
    g_autoptr(Symbolizer) symbolizer = symbolizer_new(program);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    add_function_names(names, symbolizer, address);
    name_ending(ending, names, 0);
}
