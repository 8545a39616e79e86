/* Works under a page directory or an IDT of its own, which has no room for a sampler. */
#include <cpu.h>

static void work(void)
{
    for (volatile int i = 0; i < 5000000; i++)
        continue;
}

int main(void)
{
#ifdef OWN_PAGES
    unsigned *directory = (unsigned *)0x300000;

    directory[0] = directory[KERNEL_BASE_LA >> 22] = *(unsigned *)get_cr3();
    set_cr3((unsigned)directory);
    work();
#else
    short tutors[3], empty[3] = {0};

    __asm__ volatile("sidt %0; lidt %1" : "=m"(tutors) : "m"(empty));
    work();
    __asm__ volatile("lidt %0" : : "m"(tutors));
#endif
    return 0;
}
