/* The control registers. */
#include "../internal.h"
#include <cpu.h>

REPLACEABLE unsigned int get_cr0(void)
{
    unsigned int value;
    __asm__ volatile("movl %%cr0, %0" : "=r"(value));
    return value;
}

REPLACEABLE unsigned int get_cr2(void)
{
    unsigned int value;
    __asm__ volatile("movl %%cr2, %0" : "=r"(value));
    return value;
}

REPLACEABLE unsigned int get_cr3(void)
{
    unsigned int value;
    __asm__ volatile("movl %%cr3, %0" : "=r"(value));
    return value;
}

REPLACEABLE void set_cr0(unsigned int value)
{
    __asm__ volatile("movl %0, %%cr0" : : "r"(value) : "memory");
}

REPLACEABLE unsigned int set_cr3(unsigned int value)
{
    __asm__ volatile("movl %0, %%cr3" : : "r"(value) : "memory");
    return value;
}
