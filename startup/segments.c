/* The GDT and the IDT, where the lab had them. Segments are flat, so an address is the same to the
 * program, the emulator and gdb; the table registers hold the lab's high aliases. */
#include <cpu.h>
#include <gates.h>

#include "instructions.h"
#include "tutor.h"

enum {
    IDT_ADDRESS = 0x5604c,
    GDT_ADDRESS = 0x56854,
    GDT_ENTRIES = 10,

    PROGRAM_TASK_SELECTOR = 0x40,
    RESCUE_TASK_SELECTOR = 0x48,
    DOUBLE_FAULT = 8,
    GATE_TASK = 5,

    SEGMENT_CODE = 0x9a, /* present, ring 0, readable */
    SEGMENT_DATA = 0x92, /* present, ring 0, writable */
    SEGMENT_TASK = 0x89,
    FLAT_32_BIT = 0xcf, /* a limit in pages, and its top four bits */
    EFLAGS_ALWAYS_SET = 2
};

struct segment_descriptor {
    unsigned short limit_low, base_low;
    unsigned char base_middle, type, limit_high, base_high;
};

struct task_state {
    tutor_word previous, inner_stacks[6], cr3, eip, eflags;
    tutor_word eax, ecx, edx, ebx, esp, ebp, esi, edi;
    tutor_word es, cs, ss, ds, fs, gs, ldt, io_map;
};

struct __attribute__((packed)) table_register {
    unsigned short limit;
    tutor_word base;
};

static struct task_state program_task, rescue_task;
static tutor_word rescue_stack[1024];

static void set_segment(int selector, tutor_word base, unsigned char type)
{
    struct segment_descriptor *descriptor = (void *)(GDT_ADDRESS + selector);

    *descriptor = (struct segment_descriptor){
        .limit_low = type == SEGMENT_TASK ? sizeof(struct task_state) - 1 : 0xffff,
        .limit_high = type == SEGMENT_TASK ? 0 : FLAT_32_BIT,
        .base_low = (unsigned short)base,
        .base_middle = (unsigned char)(base >> 16),
        .base_high = (unsigned char)(base >> 24),
        .type = type,
    };
}

static void set_gate(unsigned vector, unsigned short selector, tutor_word entry, int type)
{
    ((Gate_descriptor *)IDT_ADDRESS)[vector] = (Gate_descriptor){
        .addr_lo = (unsigned short)entry,
        .addr_hi = (unsigned short)(entry >> 16),
        .selector = selector,
        .flags = (unsigned char)(GATE_P | type),
    };
}

/* A double fault mostly means that ESP is unusable, so it is taken as a task with its own stack. */
static void rescue_double_fault(void)
{
    const struct task_state *task = &program_task;
    const struct trap_frame frame = {
        task->edi, task->esi,    task->ebp, task->esp, task->ebx, task->edx,    task->ecx,
        task->eax, DOUBLE_FAULT, 0,         task->eip, task->cs,  task->eflags,
    };

    tutor_fault(&frame);
}

static void prepare_rescue_task(void)
{
    rescue_task.cr3 = PAGE_DIRECTORY;
    rescue_task.eip = (tutor_word)rescue_double_fault;
    rescue_task.eflags = EFLAGS_ALWAYS_SET;
    rescue_task.esp = (tutor_word)rescue_stack + sizeof rescue_stack;
    rescue_task.cs = TUTOR_CODE_SELECTOR;
    rescue_task.ss = rescue_task.ds = rescue_task.es = TUTOR_DATA_SELECTOR;

    set_segment(PROGRAM_TASK_SELECTOR, KERNEL_BASE_LA + (tutor_word)&program_task, SEGMENT_TASK);
    set_segment(RESCUE_TASK_SELECTOR, KERNEL_BASE_LA + (tutor_word)&rescue_task, SEGMENT_TASK);
    set_gate(DOUBLE_FAULT, RESCUE_TASK_SELECTOR, 0, GATE_TASK);
    __asm__ volatile("ltr %w0" : : "r"(PROGRAM_TASK_SELECTOR) : "memory");
}

void segments_init(void)
{
    static const struct table_register gdtr = {GDT_ENTRIES * sizeof(struct segment_descriptor) - 1,
                                               KERNEL_BASE_LA + GDT_ADDRESS};
    static const struct table_register idtr = {TRAP_VECTORS * sizeof(Gate_descriptor) - 1,
                                               KERNEL_BASE_LA + IDT_ADDRESS};

    set_segment(TUTOR_CODE_SELECTOR, tutor_layout.code_end ? KERNEL_BASE_LA : 0, SEGMENT_CODE);
    set_segment(TUTOR_DATA_SELECTOR, 0, SEGMENT_DATA);
    for (unsigned vector = 0; vector < TRAP_VECTORS; vector++)
        set_gate(vector, TUTOR_CODE_SELECTOR,
                 (tutor_word)tutor_trap_stubs + vector * TRAP_STUB_BYTES, GATE_INTGATE);

    __asm__ volatile("lgdt %0; lidt %1; ljmp %2, $1f\n"
                     "1: movl %3, %%ds; movl %3, %%es; movl %3, %%fs; movl %3, %%gs; movl %3, %%ss"
                     :
                     : "m"(gdtr), "m"(idtr), "i"(TUTOR_CODE_SELECTOR), "r"(TUTOR_DATA_SELECTOR)
                     : "memory");
    prepare_rescue_task();
}
