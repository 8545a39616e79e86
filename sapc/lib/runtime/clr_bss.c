/* Zeroes the program's uninitialised data, which a download leaves as it was. */
#include "../internal.h"

extern char _edata[], _end[];

void clr_bss(void)
{
    char *start = _edata;
    unsigned size = (unsigned)_end - (unsigned)_edata;

    __asm__ volatile("cld; rep stosb" : "+D"(start), "+c"(size) : "a"(0) : "memory", "cc");
}
