/* An SAPC program that never ends. */
#include <pcsampler.h>
#include <stdio.h>

__attribute__((noinline)) static void spin(unsigned turns)
{
    while (turns--)
        __asm__ volatile(".rept 250; nop; .endr");
}

int main(void)
{
#ifdef SAMPLE_ITSELF
    PCsamp_on();
#endif
    spin(1100000); /* longer than the ring holds */
    printf("stuck\n");
    for (;;)
        spin(~0U);
}
