/* Takes the debug exception for itself, in one of three ways, and then sets up a UART. */
#include <cpu.h>
#include <gates.h>
#include <serial.h>
#include <stdio.h>
#include <string.h>

extern IntHandler irq5inthand;

static Gate_descriptor own_table[256];
static volatile int traps;

void irq5inthandc(void)
{
    traps++;
}

int main(void)
{
    unsigned limit;
    char *base;

    locate_idt(&limit, &base);

    Gate_descriptor *table = (Gate_descriptor *)(base - KERNEL_BASE_LA);
    set_intr_gate(0x25, irq5inthand);
#if WAY == 1
    set_intr_gate(1, irq5inthand);
#elif WAY == 2
    table[1] = table[0x25];
    set_intr_gate(0x26, irq5inthand);
#else
    struct __attribute__((packed)) {
        unsigned short limit;
        void *base;
    } own = {sizeof own_table - 1, memcpy(own_table, table, sizeof own_table)};

    own_table[1] = table[0x25];
    __asm__ volatile("lidt %0" : : "m"(own) : "memory");
#endif
    outpt(COM2_BASE + UART_IER, 0);
    printf("traps=%d\n", traps);
    return 0;
}
