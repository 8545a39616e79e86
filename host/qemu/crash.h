/* Tells a CPU that has stopped for good in a crash from one whose kernel is done. */
#ifndef QEMU_CRASH_H
#define QEMU_CRASH_H

#include "capture/ending.h"
#include "format/plugin.h"
#include "object/program.h"
#include "qemu/cpu_state.h"

/* A panic, an exception's handler, or else a plain halt. The program may be NULL. */
Ending crash_examine(Monitor *monitor, const CpuState *cpu, const Program *program);
/* Likewise of a machine that has switched itself off; or ENDED_NOT_YET. */
Ending crash_behind_shutdown(Monitor *monitor, const Program *program);
/* Likewise from what the plugin saw. */
Ending crash_of_culprit(const Program *program, const struct pcsamp_culprit *culprit);
bool name_means_panic(const char *name);
/* Sets the ending's function to the innermost one there, inlined or not. */
void ending_name_place(Ending *ending, const Program *program, Address address);

#endif
