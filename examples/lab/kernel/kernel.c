/* Two processes that take turns. Each has its own stack, and waits as a Frame on top of it. */
#include <cpu.h>
#include <stdio.h>

#include "calls.h"

#define PROCESSES          2
#define SYSTEM_CALL_VECTOR 0x80

typedef struct {
    unsigned edi, esi, ebp, unused_esp, ebx, edx, ecx, eax; /* from pushal */
    unsigned eip, cs, eflags;                               /* from the CPU */
} Frame;

extern IntHandler system_call_entry;
void set_trap_gate(int n, IntHandler *handler);

static Frame *waiting[PROCESSES]; /* NULL once a process has ended */
static int running;

/* Makes it look as if the process had just made a system call from its first instruction. */
static Frame *create(void (*start)(void), unsigned stack_top)
{
    Frame *frame = (Frame *)stack_top - 1;

    *frame = (Frame){.eip = (unsigned)start, .cs = KERNEL_CS, .eflags = get_eflags()};
    return frame;
}

static Frame *next_process(void)
{
    for (int tried = 0; tried < PROCESSES; tried++) {
        running = (running + 1) % PROCESSES;
        if (waiting[running])
            return waiting[running];
    }
    kprintf("kernel: no process is left\n");
    return NULL;
}

/* These two return the Frame to resume. */
Frame *start_kernel(void)
{
    set_trap_gate(SYSTEM_CALL_VECTOR, system_call_entry);
    waiting[0] = create(ping, 0x280000);
    waiting[1] = create(pong, 0x290000);
    return waiting[0];
}

Frame *system_call(Frame *frame)
{
    switch (frame->eax) {
    case CALL_WRITE:
        kprintf("%d: %s\n", running, (const char *)frame->ebx);
        return frame;
    case CALL_YIELD:
        waiting[running] = frame;
        return next_process();
    default:
        kprintf("kernel: process %d exits with %u\n", running, frame->ebx);
        waiting[running] = NULL;
        return next_process();
    }
}
