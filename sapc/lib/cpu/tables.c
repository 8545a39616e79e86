/* Where the descriptor tables are. */
#include "../internal.h"
#include <cpu.h>

typedef struct __attribute__((packed)) {
    unsigned short limit;
    char *base;
} TableRegister;

REPLACEABLE void locate_idt(unsigned int *limit, char **base)
{
    TableRegister idtr;

    __asm__ volatile("sidt %0" : "=m"(idtr));
    *limit = idtr.limit;
    *base = idtr.base;
}

REPLACEABLE void locate_gdt(unsigned int *limit, char **base)
{
    TableRegister gdtr;

    __asm__ volatile("sgdt %0" : "=m"(gdtr));
    *limit = gdtr.limit;
    *base = gdtr.base;
}
