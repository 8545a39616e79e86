/* A pre-emptive i386 kernel for paths.h, with fork and paging on demand. It switches tasks in one
 * of the three ways that kernels do: by kernel stacks, with -DSWAP_FRAMES by returning from another
 * task's trap frame, or with -DCOPY_FRAMES by overwriting the only one. With -DSECOND_CPU, another
 * CPU works meanwhile. At its end it prints the TSC and a checksum of its memory. */
#include "paths.h"

#define APIC_COMMAND (*(volatile unsigned *)0xfee00300)
#define SCREEN       ((volatile unsigned short *)0xb8000)
#define ALIAS        0xc0000000 /* where the first 4 MiB are mapped again */

#ifndef ROUNDS
#define ROUNDS 200 /* of the second CPU */
#endif

enum {
    TASKS = 4,
    LARGE_PAGE = 1 << 22,
    KERNEL_PAGE = 0x83,
    USER_PAGE = 0x87,
    IMAGE_BYTES = 1 << 14,
    STACK_BYTES = 1 << 10,
    TIMER = 0x20,
    SYSTEM_CALL = 0x80,
    PAGE_FAULT = 14,
    TRAMPOLINE = 0x8000
};

typedef struct {
    unsigned edi, esi, ebp, unused, ebx, edx, ecx, eax, vector, error, eip, cs, eflags, esp, ss;
} TrapFrame;

typedef struct {
    _Alignas(4096) unsigned directory[1024];
    unsigned stack[512];
    TrapFrame frame;
    unsigned stack_pointer;
    int is_alive;
} Task;

void trap_entry(void), enter_user(void), serve(long number);
void switch_stack(unsigned *from, unsigned to);
extern const char primes_image[], sort_image[], trampoline[], trampoline_end[];
extern unsigned long long gdt[];

static Task tasks[TASKS], *current = tasks;
static unsigned task_count, task_state[26];
static volatile int second_cpu_has_ended = 1;

static inline __attribute__((always_inline)) void out(unsigned short port, unsigned char value)
{
    __asm__ volatile("outb %0, %1" ::"a"(value), "Nd"(port));
}

FUNCTION static void copy(unsigned to, const void *from, unsigned size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size)::"memory");
}

FUNCTION static void use_tables(void)
{
    __asm__ volatile("movl %0, %%cr3" ::"r"(current->directory) : "memory");
}

FUNCTION static void print_number(unsigned number)
{
    for (int shift = 28; shift >= 0; shift -= 4)
        out(0x3f8, (unsigned char)"0123456789abcdef"[number >> shift & 15]);
    out(0x3f8, '\n');
}

FUNCTION static void shut_down(void)
{
    unsigned sum = SCREEN[0], low, high;

    while (!second_cpu_has_ended)
        __asm__ volatile("pause");
    for (const unsigned *word = (void *)tasks; word < (unsigned *)(tasks + TASKS); word++)
        sum = sum * 31 + *word;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    print_number(low);
    print_number(sum);
    out(0xf4, 0);
    __asm__ volatile("cli; hlt"); /* QEMU 10 goes on for a moment */
}

/* Returns the frame to go on with. */
FUNCTION static TrapFrame *schedule(TrapFrame *frame)
{
    Task *previous = current;
    unsigned tried = 0;

    do {
        if (tried++ == TASKS)
            shut_down();
        current = &tasks[(current - tasks + 1) % TASKS];
    } while (!current->is_alive);
    current->directory[2] = 0;
    use_tables();
#if defined COPY_FRAMES
    previous->frame = *frame;
    *frame = current->frame;
#elif defined SWAP_FRAMES
    task_state[1] = (unsigned)(&current->frame + 1);
    frame = &current->frame;
#else
    task_state[1] = (unsigned)(&current->frame + 1);
    if (current != previous)
        switch_stack(&previous->stack_pointer, current->stack_pointer);
#endif
    return frame;
}

/* Returns where the kernel sees its memory. */
FUNCTION static unsigned create_task(const void *image, const TrapFrame *frame)
{
    Task *task = &tasks[task_count++];
    unsigned memory = (3 + task_count) * LARGE_PAGE;

    for (unsigned page = 0; page < 1024; page++)
        task->directory[page] = page * LARGE_PAGE | KERNEL_PAGE;
    task->directory[ALIAS / LARGE_PAGE] = KERNEL_PAGE;
    task->directory[1] = memory | USER_PAGE;
    task->directory[2] = 0;
    copy(memory, image, IMAGE_BYTES);
    task->frame = *frame;
    task->frame.eax = 0;
    task->stack[511] = (unsigned)enter_user;
    task->stack_pointer = (unsigned)&task->stack[511 - 4];
    task->is_alive = 1;
    return memory;
}

FUNCTION TrapFrame *trap(TrapFrame *frame)
{
    if (frame->vector == PAGE_FAULT) {
        current->directory[2] = 2 * LARGE_PAGE | USER_PAGE;
        return frame;
    }
    if (frame->vector == TIMER) {
        SCREEN[0] = (unsigned short)(SCREEN[0] + 1); /* QEMU breaks a block off at a device */
        out(0x20, 0x20);
        return schedule(frame);
    }
    if (frame->eax == REQUEST_EXIT) {
        current->is_alive = 0;
        return schedule(frame);
    }
    if (frame->eax == REQUEST_FORK) {
        copy(create_task((void *)LARGE_PAGE, frame) + LARGE_PAGE - STACK_BYTES,
             (void *)(2 * LARGE_PAGE - STACK_BYTES), STACK_BYTES);
        return frame;
    }
#if !defined COPY_FRAMES && !defined SWAP_FRAMES
    __asm__ volatile("sti");
#endif
    serve((long)frame->eax);
    __asm__ volatile("cli");
    return frame;
}

static void load_tables(void)
{
    static unsigned long long idt[SYSTEM_CALL + 1];
    static const unsigned vectors[] = {TIMER, SYSTEM_CALL, PAGE_FAULT};
    static unsigned only_stack[512];
    struct __attribute__((packed)) {
        unsigned short limit;
        void *base;
    } pointer = {sizeof idt - 1, idt};

    for (unsigned i = 0; i < 3; i++) {
        unsigned long long entry = (unsigned)trap_entry + 16 * i;
        idt[vectors[i]] = 0x0000ee0000080000 | (entry & 0xffff) | (entry >> 16) << 48;
    }
    gdt[5] = 0x0000890000000067 | (unsigned long long)(unsigned)task_state << 16;
    task_state[1] = (unsigned)(&current->frame + 1);
#ifdef COPY_FRAMES
    task_state[1] = (unsigned)(only_stack + 512);
#endif
    task_state[2] = 0x10;
    __asm__ volatile("lidt %0; ltr %w1" ::"m"(pointer), "r"(0x28), "m"(only_stack) : "memory");
    use_tables();
    __asm__ volatile("movl %0, %%cr4; movl %1, %%cr0" ::"r"(0x10), "r"(0x80000011));
}

/* The PIC, then the PIT at 1 kHz. */
static void start_timer(void)
{
    static const unsigned char writes[][2] = {{0x20, 0x11}, {0x21, TIMER}, {0x21, 4},
                                              {0x21, 1},    {0x21, 0xfe},  {0x43, 0x34},
                                              {0x40, 0xa9}, {0x40, 0x04}};

    for (unsigned i = 0; i < sizeof writes / sizeof *writes; i++)
        out(writes[i][0], writes[i][1]);
}

FUNCTION static void second_cpu_work(void)
{
    SPIN(20000);
}

void second_cpu_main(void)
{
    for (int round = 0; round < ROUNDS; round++)
        second_cpu_work();
    second_cpu_has_ended = 1;
    for (;;)
        __asm__ volatile("cli; hlt");
}

FUNCTION void mapped_twice(unsigned turns)
{
    SPIN(turns);
}

void kernel_main(void)
{
    TrapFrame first = {
        .eip = LARGE_PAGE, .cs = 0x1b, .eflags = 0x202, .esp = 2 * LARGE_PAGE, .ss = 0x23};
    void (*volatile alias)(unsigned) = (void *)((unsigned)mapped_twice + ALIAS);
    unsigned unused;

    create_task(primes_image, &first);
    create_task(sort_image, &first);
    load_tables();
    mapped_twice(1000);
    alias(3000);
#ifdef SECOND_CPU
    second_cpu_has_ended = 0;
    copy(TRAMPOLINE, trampoline, (unsigned)(trampoline_end - trampoline));
    APIC_COMMAND = 0xc4500; /* INIT to all others, then start-up */
    APIC_COMMAND = 0xc4600 | TRAMPOLINE >> 12;
#endif
    start_timer();
    switch_stack(&unused, current->stack_pointer);
}
