/* Ends in the way that the first line of input names. */
#include <cpu.h>
#include <stdio.h>
#include <stdlib.h>

static int recurse(int depth)
{
    volatile char frame[64];

    frame[0] = (char)depth;
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void work(void)
{
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}

static void triple_fault(void)
{
    __asm__ volatile("movl %0, %%cr3; ud2" : : "r"(0x300000)); /* an empty page directory */
}

static void misbehave(char how, int zero)
{
    if (how == 'd')
        printf("%d", 7 / zero);
    if (how == 'u')
        __asm__ volatile("movl $0x12345678, %%esi; ud2" : : : "esi");
    if (how == 'p')
        *(volatile int *)0x800000 = 1;
    if (how == 'g')
        __asm__ volatile("movl %0, %%ds" : : "r"(0x1230));
    if (how == 's')
        __asm__ volatile("movl $0x900000, %esp; pushl %eax");
    if (how == 'i')
        __asm__ volatile("int $0x80");
    if (how == 'n')
        ((void (*)(void))zero)();
    if (how == 'o')
        recurse(0);
    if (how == 't')
        triple_fault();
}

int main(void)
{
    char line[20];

    gets(line);
    work();
    printf("ready\n");
    misbehave(line[0], atoi(line + 1));
    if (line[0] == 'e')
        exit(atoi(line + 1));
    if (line[0] == 'b') {
        printf("stopping");
        breakpoint();
    }
    if (line[0] == '2')
        fprintf(COM2, "on the second port\n");
    while (line[0] == 'l')
        work();
    while (line[0] == 'w')
        printf("more and more\n");
    while (line[0] == 'h')
        __asm__ volatile("sti; hlt");
    while (line[0] == 'H')
        __asm__ volatile("cli; hlt");
    return 9;
}
