/* What led a stopped CPU to where it is, told from its memory and the program's code. */
#ifndef QEMU_STACK_SCAN_H
#define QEMU_STACK_SCAN_H

#include "capture/ending.h"
#include "names/symbolizer.h"
#include "qemu/cpu_state.h"
#include "x86/instruction.h"

/* Adds the names of its function and its callers, up to the handler of an exception if it is in
 * one. Gives ENDED_IN_HANDLER or ENDED_BY_HALT. The program may be NULL. */
Ending scan_stack(Monitor *monitor, const CpuState *cpu, const Program *program, GPtrArray *names);
/* Whether the CPU is in a loop that has no way out, such as `for (;;);`. */
bool cpu_spins_for_ever(const CpuState *cpu, const Program *program);

/* Adds those of the functions at the address, the innermost first. */
void add_function_names(GPtrArray *names, Symbolizer *symbolizer, Address address);
/* Its size is 0 if the program has no code there. */
Instruction instruction_at(const Program *program, Address address, guint bits);

#endif
