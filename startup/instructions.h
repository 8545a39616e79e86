/* Tutor's own port and control register access: the library's belongs to the program. */
#ifndef INSTRUCTIONS_H
#define INSTRUCTIONS_H

#include "format/machine.h"

static inline void out_byte(int port, int value)
{
    __asm__ volatile("outb %b0, %w1" : : "a"(value), "Nd"(port));
}

static inline void out_bytes(int port, const void *bytes, tutor_word size)
{
    __asm__ volatile("rep outsb" : "+S"(bytes), "+c"(size) : "d"(port) : "memory");
}

static inline void out_short(int port, int value)
{
    __asm__ volatile("outw %w0, %w1" : : "a"(value), "Nd"(port));
}

static inline unsigned char in_byte(int port)
{
    unsigned char value;
    __asm__ volatile("inb %w1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline tutor_word read_cr2(void)
{
    tutor_word value;
    __asm__ volatile("movl %%cr2, %0" : "=r"(value));
    return value;
}

static inline tutor_word read_cr3(void)
{
    tutor_word value;
    __asm__ volatile("movl %%cr3, %0" : "=r"(value));
    return value;
}

static inline void write_cr0(tutor_word value)
{
    __asm__ volatile("movl %0, %%cr0" : : "r"(value) : "memory");
}

static inline void write_cr3(tutor_word value)
{
    __asm__ volatile("movl %0, %%cr3" : : "r"(value) : "memory");
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static inline void copy_bytes(void *to, const void *from, tutor_word size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void fill_bytes(void *to, unsigned char value, tutor_word size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(value) : "memory");
}

static inline _Noreturn void halt_for_ever(void)
{
    for (;;)
        __asm__ volatile("cli; hlt");
}

#endif
