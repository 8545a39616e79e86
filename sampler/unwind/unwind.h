/* Call stacks, from the host's table of rules where there is one and frame pointers elsewhere. */
#ifndef PCSAMP_UNWIND_H
#define PCSAMP_UNWIND_H

#include "format/capture.h"
#include "x86/x86.h"

/* The interrupted code's registers. A rule can name ECX, EDX or EAX in the innermost frame. */
struct pcsamp_interrupted {
    pcsamp_word eip, cs, esp, ebp;
    const pcsamp_word *scratch; /* ECX, EDX and EAX, or null if they are not known */
};

/* Before sampling starts. A null table means the linked-in one, if any; null bounds mean that the
 * page tables alone decide what can be read. Returns 0, or more if some of the table was made for
 * other code, and so is left unused. */
unsigned pcsamp_unwind_prepare(const void *table, const void *stack_low, const void *stack_high);

/* Stores up to record->depth callers, innermost first; sets record->depth to their number, and adds
 * PCSAMP_SAMPLE_APPROXIMATE, _CUT or _CORRUPT to record->flags.
 * Runs in the tick, on any CPU: it never faults, and uses at most 112 bytes of stack. */
IN_REGISTERS void pcsamp_unwind(const struct pcsamp_interrupted *interrupted,
                                struct pcsamp_record *record, pcsamp_word *callers);

#endif
