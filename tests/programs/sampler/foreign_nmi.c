/* The program has an NMI handler of its own, and must get its own NMIs and no others. */
#include "check.h"

#define APIC_COMMAND ((volatile unsigned *)0xfee00300)
#define NMI_TO_SELF  0x4400 /* with destination 0 */

volatile unsigned nmis;
extern IntHandler count_nmi;
__asm__(".text; count_nmi: incl nmis; iret");

int main(void)
{
    set_intr_gate(2, count_nmi);
#ifdef HPET_COUNT
    *(volatile int *)0xfed000f0 = HPET_COUNT;
#endif
    configure();
    PCsamp_on();
    for (int i = 0; i < 200; i++) {
        spin_ms(1);
        APIC_COMMAND[4] = 0;
        APIC_COMMAND[0] = NMI_TO_SELF;
    }
    PCsamp_off();
    printf("nmis: %u\n", nmis);
    PCsamp_dump();
    return 0;
}
