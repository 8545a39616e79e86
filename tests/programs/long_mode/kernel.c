/* A pre-emptive kernel in long mode, with two user programs. Each system call runs hot() and cool()
 * 3:1. With -DSECOND_CPU, another CPU runs second_cpu_work() meanwhile. With -DHALT it ends in
 * cli; hlt. */
#include <stdint.h>

#include "system.h"

#define HEIGHT        0xffffffff80000000
#define PHYSICAL(at)  ((uint64_t)(at)-HEIGHT)
#define APIC_COMMAND  (*(volatile uint32_t *)0xfee00300)
#define MSR_STAR      0xc0000081
#define MSR_LSTAR     0xc0000082
#define MSR_FLAG_MASK 0xc0000084

enum {
    TASKS = 2,
    STACK_WORDS = 1024,
    USER_TABLE = 7,
    USER_LARGE_PAGE = 0x87,
    LARGE_PAGE_BYTES = 2 << 20,
    TIMER_VECTOR = 0x20,
    TRAMPOLINE = 0x8000
};

typedef struct {
    _Alignas(4096) uint64_t pml4[512], pdpt[512], pd[512];
    uint64_t stack[STACK_WORDS], stack_pointer;
    int has_ended;
} Task;

typedef struct __attribute__((packed)) {
    uint16_t limit;
    void *base;
} TablePointer;

void timer_entry(void), syscall_entry(void), enter_user(void);
void switch_stack(uint64_t *from, uint64_t to);
void load_gdt(const TablePointer *pointer);
extern uint64_t boot_pml4[];
extern const char primes_image[], primes_image_end[], sort_image[], sort_image_end[];
extern const char trampoline[], trampoline_end[];

struct __attribute__((packed)) {
    uint32_t reserved;
    uint64_t kernel_stack, rest[12];
} task_state;

static Task tasks[TASKS], *current;
static uint64_t scheduler_stack;
static volatile int second_cpu_has_ended;

static void out(uint16_t port, uint8_t value)
{
    __asm__ volatile("outb %0, %1" ::"a"(value), "Nd"(port));
}

static void write_msr(uint32_t number, uint64_t value)
{
    __asm__ volatile("wrmsr" ::"c"(number), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

static void copy(uint64_t to, const char *start, const char *end)
{
    for (volatile char *next = (char *)to; start < end;)
        *next++ = *start++;
}

ROUTINE void hot(void)
{
    spin(12000);
}

ROUTINE void cool(void)
{
    spin(4000);
}

void system_call(long number)
{
    if (number == CALL_WORK) {
        hot();
        cool();
    } else {
        __asm__ volatile("cli");
        current->has_ended = 1;
        switch_stack(&current->stack_pointer, scheduler_stack);
    }
}

void timer_tick(void)
{
    out(0x20, 0x20);
    switch_stack(&current->stack_pointer, scheduler_stack);
}

ROUTINE void load_tables(void)
{
    static uint64_t gdt[7] = {0, 0x00209b0000000000, 0x0000930000000000, 0x0000f30000000000,
                              0x0020fb0000000000};
    static uint64_t idt[TIMER_VECTOR + 1][2];
    uint64_t state = (uint64_t)&task_state, entry = (uint64_t)timer_entry;

    gdt[5] = 0x0000890000000067 | (state & 0xffffff) << 16 | (state >> 24 & 0xff) << 56;
    gdt[6] = state >> 32;
    load_gdt(&(TablePointer){sizeof gdt - 1, gdt});
    __asm__ volatile("ltr %w0" ::"r"(0x28));
    idt[TIMER_VECTOR][0] = 0x00008e0000080000 | (entry & 0xffff) | (entry >> 16) << 48;
    idt[TIMER_VECTOR][1] = entry >> 32;
    __asm__ volatile("lidt %0" ::"m"((TablePointer){sizeof idt - 1, idt}) : "memory");
    write_msr(MSR_STAR, 0x0010000800000000);
    write_msr(MSR_LSTAR, (uint64_t)syscall_entry);
    write_msr(MSR_FLAG_MASK, 0x200);
}

/* The PIC, then the PIT at 1 kHz. */
ROUTINE void start_timer(void)
{
    static const uint8_t writes[][2] = {{0x20, 0x11}, {0x21, TIMER_VECTOR}, {0x21, 4},
                                        {0x21, 1},    {0x21, 0xfe},         {0x43, 0x34},
                                        {0x40, 0xa9}, {0x40, 0x04}};

    for (unsigned i = 0; i < sizeof writes / sizeof *writes; i++)
        out(writes[i][0], writes[i][1]);
}

ROUTINE void create_task(int number, const char *image, const char *image_end)
{
    Task *task = &tasks[number];
    uint64_t memory = (uint64_t)(4 + number) * LARGE_PAGE_BYTES;

    copy(HEIGHT + memory, image, image_end);
    task->pml4[511] = boot_pml4[511];
    task->pml4[0] = PHYSICAL(task->pdpt) | USER_TABLE;
    task->pdpt[0] = PHYSICAL(task->pd) | USER_TABLE;
    task->pd[2] = memory | USER_LARGE_PAGE;
    task->stack[STACK_WORDS - 1] = (uint64_t)enter_user;
    task->stack_pointer = (uint64_t)&task->stack[STACK_WORDS - 7];
}

ROUTINE void schedule(void)
{
    while (!tasks[0].has_ended || !tasks[1].has_ended) {
        for (current = tasks; current < tasks + TASKS; current++) {
            if (current->has_ended)
                continue;
            task_state.kernel_stack = (uint64_t)&current->stack[STACK_WORDS];
            __asm__ volatile("movq %0, %%cr3" ::"r"(PHYSICAL(current->pml4)) : "memory");
            switch_stack(&scheduler_stack, current->stack_pointer);
        }
    }
}

ROUTINE void second_cpu_work(void)
{
    spin(20000);
}

void second_cpu_main(void)
{
    for (int round = 0; round < ROUNDS; round++)
        second_cpu_work();
    second_cpu_has_ended = 1;
    for (;;)
        __asm__ volatile("cli; hlt");
}

void kernel_main(void)
{
    load_tables();
    create_task(0, primes_image, primes_image_end);
    create_task(1, sort_image, sort_image_end);
#ifdef SECOND_CPU
    copy(TRAMPOLINE, trampoline, trampoline_end);
    APIC_COMMAND = 0xc4500; /* INIT to all others, then start-up */
    APIC_COMMAND = 0xc4600 | TRAMPOLINE >> 12;
#else
    second_cpu_has_ended = 1;
#endif
    start_timer();
    schedule();
    while (!second_cpu_has_ended)
        __asm__ volatile("pause");
    for (const char *next = "long mode\n"; *next; next++)
        out(0x3f8, (uint8_t)*next);
#ifndef HALT
    out(0xf4, 0);
#endif
    for (;;)
        __asm__ volatile("cli; hlt");
}
