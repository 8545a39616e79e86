/* For entry.S. The last CPU makes some calls, and then crashes in the function named by CRASH. */
#include <stdint.h>

#define ROUTINE      __attribute__((noipa))
#define APIC(offset) (*(volatile uint32_t *)(0xfee00000UL + (offset)))
#define UNMAPPED     0x40000010UL

typedef uintptr_t word;
typedef void Routine(void);

Routine trampoline;

static uint32_t idt[32][sizeof(word) / 2];
static volatile int zero, ten = 10, is_spinning;

static void set_gate(int vector, Routine *handler)
{
    idt[vector][0] = 8 << 16 | ((word)handler & 0xffff);
    idt[vector][1] = ((word)handler & 0xffff0000) | 0x8e00;
}

ROUTINE void out_word(uint16_t port, uint16_t value)
{
    __asm__ volatile("outw %0, %1" ::"a"(value), "d"(port));
}

ROUTINE void step(void)
{
}

ROUTINE void chatter(void)
{
}

ROUTINE void halt(void)
{
    for (;;)
        __asm__ volatile("cli; hlt");
}

ROUTINE void panic(int powers_off)
{
    for (int i = 0; i < 100; i++)
        chatter();
    if (powers_off)
        out_word(0x604, 0x2000);
    for (;;)
        __asm__ volatile("cli; hlt");
}

ROUTINE void on_page_fault(void)
{
    panic(0);
}

ROUTINE void stray_write(void)
{
    *(volatile int *)UNMAPPED = 1; /* the stray write */
}

ROUTINE void on_bad_opcode(void)
{
    chatter();
    stray_write();
}

ROUTINE void bad_opcode_here(void)
{
    __asm__ volatile("ud2"); /* the bad opcode */
}

ROUTINE void without_second_gate(void)
{
    set_gate(6, on_bad_opcode);
    bad_opcode_here();
}

ROUTINE void with_both_gates(void)
{
    set_gate(14, on_page_fault);
    without_second_gate();
}

ROUTINE void divides(void)
{
    int dividend = ten, rest = 0;

    __asm__ volatile("divl %2" : "+a"(dividend), "+d"(rest) : "c"(zero));
}

/* Its opcode follows a prefix. */
ROUTINE void divides_words(void)
{
    int dividend = ten, rest = 0;

    __asm__ volatile("divw %w2" : "+a"(dividend), "+d"(rest) : "c"(zero));
}

ROUTINE void breaks(void)
{
    __asm__ volatile("int3");
}

ROUTINE void jumps_astray(void)
{
    ((Routine *)UNMAPPED)();
}

ROUTINE void takes_an_interrupt(void)
{
    __asm__ volatile("sti; hlt");
}

ROUTINE void reboots(void)
{
    __asm__ volatile("outb %b0, $0x64; hlt" ::"a"(0xfe));
}

ROUTINE void gives_up(void)
{
    panic(1);
}

ROUTINE void ends_well(void)
{
    out_word(0x604, 0x2000);
    panic(1); /* still on, for a moment */
}

ROUTINE void sinks(void)
{
    if (++zero < 100)
        sinks();
    panic(0);
}

ROUTINE void faults_again(void)
{
    set_gate(6, ++zero < 50 ? faults_again : on_page_fault);
    __asm__ volatile("ud2");
}

ROUTINE void halts_at_a_tick(void)
{
    set_gate(8, halt); /* where the firmware has the timer */
    for (;;)
        __asm__ volatile("sti; hlt");
}

ROUTINE void bystander(void)
{
    for (;;)
        is_spinning = 1;
}

static void set_up_cpu(void)
{
    const struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } pointer = {sizeof idt - 1, idt};

#ifndef __x86_64__
    static uint32_t directory[1024] __attribute__((aligned(4096))) = {0x83};

    __asm__ volatile("mov %0, %%cr3; mov %1, %%cr4; mov %2, %%cr0" ::"r"(directory), "r"(0x10),
                     "r"(0x80000011));
#endif
    __asm__ volatile("lidt %0" ::"m"(pointer));
}

void kernel_main(void)
{
    if (CPUS > 1 && APIC(0x20) == 0) {
        for (int i = 0; i < 64; i++)
            ((volatile char *)0x8000)[i] = ((char *)trampoline)[i];
        APIC(0x300) = 0xc4500; /* INIT to all others, then start-up */
        APIC(0x300) = 0xc4608;
        bystander();
    }
    while (CPUS > 1 && !is_spinning)
        continue;
    set_up_cpu();
    for (int i = 0; i < 1000; i++)
        chatter();
    for (int i = 0; i < ten; i++)
        step();
    CRASH();
}
