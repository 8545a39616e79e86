/* Holds patterns in every register and flag, and checks them, until 100,000 ticks have come. */
#include "check.h"

#define ARITHMETIC_AND_DIRECTION 0xcd5

struct state {
    unsigned edi, esi, ebp, esp, ebx, edx, ecx, eax, es, ds, eflags;
};

static struct state wanted, found;

/* DS and ES hold the null selector meanwhile, so the stub must load its own and put these back. */
static void hold(void)
{
    __asm__ volatile("pushal; pushl %%ds; pushl %%es\n"
                     "subl $44, %%esp; movl %%esp, %%edi; movl %0, %%esi; movl $11, %%ecx\n"
                     "rep movsl\n"
                     "popal; popl %%es; popl %%ds; popfl\n"
                     ".rept 1000; nop; .endr\n"
                     "pushfl; pushl %%ds; pushl %%es; pushal\n"
                     "movl %%ss, %%eax; movl %%eax, %%ds; movl %%eax, %%es; cld\n"
                     "movl %%esp, %%esi; movl %1, %%edi; movl $11, %%ecx; rep movsl\n"
                     "addl $44, %%esp; popl %%es; popl %%ds; popal"
                     :
                     : "i"(&wanted), "i"(&found)
                     : "memory", "cc");
}

int main(void)
{
#ifdef CONFIGURED
    configure();
#else
    pcsamp_periods.shortest = 2; /* the core alone has no other way to a high rate */
    pcsamp_periods.spread = 5;
#endif
    PCsamp_on();
    for (unsigned round = 0; ticks_taken() < 100000; round++) {
        unsigned *word = &wanted.edi;

        for (unsigned i = 0; i < 8; i++)
            word[i] = (round + i) * 2654435761U;
        wanted.es = wanted.ds = 0;
        wanted.eflags = (wanted.eax >> 8 & ARITHMETIC_AND_DIRECTION) | INTERRUPTS_ON | 2;
        hold();
        wanted.esp = found.esp;
        found.es &= 0xffff;
        found.ds &= 0xffff;
        for (unsigned i = 0; i < sizeof wanted / sizeof *word; i++)
            CHECK(word[i] == (&found.edi)[i]);
    }
    PCsamp_off();
    printf("survived %u ticks\n", ticks_taken());
    return 0;
}
