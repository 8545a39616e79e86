/* Instructions that may fault, tried under a temporary IDT that turns a fault into an answer. */
#ifndef PCSAMP_MEMORY_GUARD_H
#define PCSAMP_MEMORY_GUARD_H

#include "x86/x86.h"

enum {
    GUARD_VECTORS = 15 /* up to the page fault */
};

struct pcsamp_guard {
    struct gate gates[GUARD_VECTORS];
    struct table_register idtr;
    pcsamp_word eflags, cr2;
};

/* Between these, maskable interrupts are off and NMIs still reach their handler. */
void pcsamp_guard_begin(struct pcsamp_guard *guard);
void pcsamp_guard_end(const struct pcsamp_guard *guard);

/* The guard's handler goes on at the address in EDX, which it clears. */
#define GUARDED(instruction) "movl $1f, %%edx\n\t" instruction "\n1:"

/* Returns 0 after a fault. Outside a guard, these are an ordinary read. */
static inline int try_read(pcsamp_word address, pcsamp_word *value)
{
    pcsamp_word resume, word;

    __asm__ volatile(GUARDED("movl (%2), %1")
                     : "=&d"(resume), "=r"(word)
                     : "r"(address)
                     : "memory");
    *value = word;
    return resume != 0;
}

static inline int try_read_cr4(pcsamp_word *value)
{
    pcsamp_word resume, word;

    __asm__ volatile(GUARDED("movl %%cr4, %1") : "=&d"(resume), "=r"(word));
    *value = word;
    return resume != 0;
}

#endif
