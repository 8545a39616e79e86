/* Tasks: each has a user program in an address space of its own, and they take turns. */
#include <pcsampler.h>

#include "kernel.h"

enum {
    TASK_MAX = 4,
    EFLAGS_INTERRUPTS = 1 << 9,
    ELF_LOADABLE = 1
};

/* Traps run to their end with interrupts off, so a waiting task's frame is all that its kernel
 * stack holds. */
static struct task {
    _Alignas(4096) unsigned directory[1024];
    char stack[4096];
    struct frame frame;
    const char *name; /* null once it has ended */
} tasks[TASK_MAX];

static unsigned task_count, running;

struct elf_header {
    unsigned unused[6], entry, segments_offset, also_unused[3];
    unsigned short segment_count;
};

struct elf_segment {
    unsigned type, offset;
    char *address;
    unsigned unused, file_size, memory_size, also_unused[2];
};

static void use_address_space(const struct task *task)
{
    __asm__ volatile("mov %0, %%cr3" : : "r"((unsigned)task->directory - KERNEL_BASE) : "memory");
}

static unsigned load_program(const char *elf)
{
    const struct elf_header *header = (const void *)elf;
    const struct elf_segment *segment = (const void *)(elf + header->segments_offset);

    for (int left = header->segment_count; left > 0; left--, segment++)
        for (unsigned i = 0; segment->type == ELF_LOADABLE && i < segment->memory_size; i++)
            segment->address[i] = i < segment->file_size ? elf[segment->offset + i] : 0;
    return header->entry;
}

void task_create(const char *name, const char *elf)
{
    struct task *task = &tasks[task_count++];

    for (unsigned i = KERNEL_BASE >> PAGE_SHIFT; i < 1024; i++)
        task->directory[i] = kernel_directory[i];
    task->directory[USER_BASE >> PAGE_SHIFT] = task_count << PAGE_SHIFT | PAGE_USER;
    use_address_space(task);

    task->name = name;
    task->frame.eip = load_program(elf);
    task->frame.esp = USER_BASE + (1 << PAGE_SHIFT) - sizeof(void *);
    task->frame.cs = USER_CODE;
    task->frame.ds = task->frame.es = task->frame.ss = USER_DATA;
    task->frame.eflags = EFLAGS_INTERRUPTS;
}

void task_end(void)
{
    tasks[running].name = 0;
}

struct frame *task_switch(void)
{
    for (unsigned tried = 0; tried < task_count; tried++) {
        struct task *task = &tasks[running = (running + 1) % task_count];

        if (task->name) {
            PCsamp_task(running + 1, task->name);
            use_address_space(task);
            machine_set_trap_stack(&task->frame + 1);
            return &task->frame;
        }
    }
    return 0;
}
