/* The PC: segments, the IDT, a 100 Hz timer and the serial console. */
#include "kernel.h"

enum {
    PIC_COMMAND = 0x20,
    PIC_DATA = 0x21,
    SECOND_PIC_DATA = 0xa1,
    PIC_INITIALISE = 0x11,
    PIC_SECOND_ON_IRQ2 = 0x04,
    PIC_8086_MODE = 0x01,
    PIC_ONLY_IRQ0 = 0xfe,
    PIC_NOTHING = 0xff,
    PIC_END_OF_INTERRUPT = 0x20,

    PIT_COUNTER = 0x40,
    PIT_COMMAND = 0x43,
    PIT_RATE_GENERATOR = 0x34,
    PIT_DIVISOR = 1193182 / 100,

    COM1_DATA = 0x3f8,
    COM1_STATUS = 0x3fd,
    COM1_HAS_ROOM = 0x20,
    QEMU_EXIT = 0xf4
};

/* The access bytes of descriptors. */
enum {
    CODE_SEGMENT = 0x9a,
    DATA_SEGMENT = 0x92,
    TASK_SEGMENT = 0x89,
    INTERRUPT_GATE = 0x8e,
    RING_3 = 0x60
};

#define FLAT_SEGMENT(access) (0x00cf00000000ffffULL | (unsigned long long)(access) << 40)

static unsigned long long gdt[TASK_STATE / 8 + 1] = {
    [KERNEL_CODE / 8] = FLAT_SEGMENT(CODE_SEGMENT),
    [KERNEL_DATA / 8] = FLAT_SEGMENT(DATA_SEGMENT),
    [USER_CODE / 8] = FLAT_SEGMENT(CODE_SEGMENT | RING_3),
    [USER_DATA / 8] = FLAT_SEGMENT(DATA_SEGMENT | RING_3),
};

static struct gate {
    unsigned short entry_low, selector;
    unsigned char unused, access;
    unsigned short entry_high;
} idt[VECTOR_COUNT];

static struct {
    unsigned link;
    void *trap_stack;
    unsigned trap_stack_segment, unused[23];
} task_state = {.trap_stack_segment = KERNEL_DATA};

struct __attribute__((packed)) table {
    unsigned short limit;
    const void *base;
};

static void load_segments(void)
{
    struct table table = {sizeof gdt - 1, gdt};
    unsigned long long base = (unsigned)&task_state;

    gdt[TASK_STATE / 8] = (sizeof task_state - 1) | (base & 0xffffff) << 16 |
                          (unsigned long long)TASK_SEGMENT << 40 | base >> 24 << 56;
    __asm__ volatile("lgdt %0; ljmp %1, $1f; 1: mov %2, %%ds; mov %2, %%es; mov %2, %%ss; ltr %w3"
                     :
                     : "m"(table), "i"(KERNEL_CODE), "r"(KERNEL_DATA), "r"(TASK_STATE)
                     : "memory");
}

static void load_idt(void)
{
    struct table table = {sizeof idt - 1, idt};

    for (int vector = 0; vector < VECTOR_COUNT; vector++) {
        unsigned entry = (unsigned)trap_entries[vector];
        idt[vector] = (struct gate){entry & 0xffff, KERNEL_CODE, 0, INTERRUPT_GATE, entry >> 16};
    }
    idt[VECTOR_SYSTEM_CALL].access |= RING_3;
    __asm__ volatile("lidt %0" : : "m"(table) : "memory");
}

static void start_timer(void)
{
    port_write(PIC_COMMAND, PIC_INITIALISE);
    port_write(PIC_DATA, VECTOR_TIMER);
    port_write(PIC_DATA, PIC_SECOND_ON_IRQ2);
    port_write(PIC_DATA, PIC_8086_MODE);
    port_write(PIC_DATA, PIC_ONLY_IRQ0);
    port_write(SECOND_PIC_DATA, PIC_NOTHING);

    port_write(PIT_COMMAND, PIT_RATE_GENERATOR);
    port_write(PIT_COUNTER, PIT_DIVISOR & 0xff);
    port_write(PIT_COUNTER, PIT_DIVISOR >> 8);
}

void machine_start(void)
{
    load_segments();
    load_idt();
    start_timer();
}

void machine_stop(unsigned char status)
{
    port_write(QEMU_EXIT, status);
    for (;;)
        __asm__ volatile("cli; hlt");
}

void machine_set_trap_stack(void *top)
{
    task_state.trap_stack = top;
}

void machine_acknowledge_timer(void)
{
    port_write(PIC_COMMAND, PIC_END_OF_INTERRUPT);
}

void print(const char *text)
{
    for (; *text; text++) {
        while (!(port_read(COM1_STATUS) & COM1_HAS_ROOM))
            continue;
        port_write(COM1_DATA, (unsigned char)*text);
    }
}
