/* The instructions that C has no words for. */
#ifndef PCSAMP_X86_H
#define PCSAMP_X86_H

#include "format/capture.h"

enum {
    EFLAGS_INTERRUPTS = 1 << 9,
    EFLAGS_VIRTUAL_8086 = 1 << 17,
    EFLAGS_HAS_CPUID = 1 << 21,
    PAGE_BYTES = 4096
};

/* x86 keeps stores in order, so only the compiler has to be told. */
static inline void compiler_barrier(void)
{
    __asm__ volatile("" ::: "memory");
}

static inline void port_write(unsigned short port, unsigned char value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static inline unsigned char port_read(unsigned short port)
{
    unsigned char value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

/* The compiler cannot see a push in assembly. With a frame pointer its CFI holds even so. */
#define FRAME_POINTER "r"(__builtin_frame_address(0))

static inline pcsamp_word read_eflags(void)
{
    pcsamp_word eflags;
    __asm__ volatile("pushfl; popl %0" : "=r"(eflags) : FRAME_POINTER);
    return eflags;
}

static inline void write_eflags(pcsamp_word eflags)
{
    __asm__ volatile("pushl %0; popfl" : : "r"(eflags), FRAME_POINTER : "memory", "cc");
}

/* Returns what to give write_eflags afterwards. */
static inline pcsamp_word disable_interrupts(void)
{
    pcsamp_word eflags = read_eflags();
    __asm__ volatile("cli" ::: "memory");
    return eflags;
}

static inline unsigned short read_cs(void)
{
    unsigned short selector;
    __asm__("movw %%cs, %0" : "=r"(selector));
    return selector;
}

static inline pcsamp_word read_cr3(void)
{
    pcsamp_word value;
    __asm__ volatile("movl %%cr3, %0" : "=r"(value));
    return value;
}

/* Faults on a CPU without a TSC: ask pcsamp_image.run.cycle_khz first. */
static inline unsigned long long read_tsc(void)
{
    unsigned long long cycles;
    __asm__ volatile("rdtsc" : "=A"(cycles));
    return cycles;
}

/* Also a full memory barrier. */
static inline pcsamp_word exchange(volatile pcsamp_word *word, pcsamp_word value)
{
    __asm__ volatile("xchgl %0, %1" : "+r"(value), "+m"(*word) : : "memory");
    return value;
}

/* PAUSE, which an old CPU takes for a NOP. An emulator lets another CPU run. */
static inline void relax(void)
{
    __asm__ volatile("rep; nop" ::: "memory");
}

/* The compiler would call libgcc. */
static inline unsigned long long divide(unsigned long long dividend, pcsamp_word divisor)
{
    pcsamp_word high = (pcsamp_word)(dividend >> 32), low = (pcsamp_word)dividend;
    pcsamp_word remainder = high % divisor;

    __asm__("divl %2" : "+a"(low), "+d"(remainder) : "rm"(divisor) : "cc");
    return (unsigned long long)(high / divisor) << 32 | low;
}

/* What SIDT stores and LIDT loads. */
struct __attribute__((packed)) table_register {
    unsigned short limit;
    pcsamp_word base;
};

static inline struct table_register read_idtr(void)
{
    struct table_register idtr;
    __asm__ volatile("sidt %0" : "=m"(idtr));
    return idtr;
}

#endif
