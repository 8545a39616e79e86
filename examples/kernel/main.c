/* Starts the sampler and two programs, serves their traps, and dumps the samples at the end. */
#include <pcsampler.h>

#include "kernel.h"
#include "user/system.h"

static void start_profiling(void)
{
    static char samples[1 << 20];
    /* An NMI also sees the traps, which run with interrupts off. */
    static const PCsamp_config config = {
        .clock = PCSAMP_CLOCK_NMI, .depth = 16, .buffer = samples, .buffer_size = sizeof samples};
    int error = PCsamp_configure(&config);

    if (error) {
        print(PCsamp_strerror(error));
        print("\nsampling with the defaults instead\n");
    }
    PCsamp_on();
}

static _Noreturn void shut_down(const char *why, unsigned char status)
{
    PCsamp_off();
    print(why);
    PCsamp_dump();
    machine_stop(status);
}

static struct frame *schedule(void)
{
    struct frame *next = task_switch();

    if (!next)
        shut_down("all tasks have ended\n", 0);
    return next;
}

static void fill_with_random(unsigned *numbers, unsigned count)
{
    static unsigned state = 1;

    while (count--) {
        for (int round = 0; round < 8; round++) {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
        }
        *numbers++ = state;
    }
}

/* Unlike a real kernel, it trusts its programs' pointers. */
static struct frame *system_call(struct frame *frame)
{
    switch (frame->eax) {
    case SYSTEM_PRINT:
        print((const char *)frame->ebx);
        return frame;
    case SYSTEM_RANDOM:
        fill_with_random((unsigned *)frame->ebx, frame->ecx);
        return frame;
    default:
        task_end();
        return schedule();
    }
}

/* Returns the frame to resume. */
struct frame *trap(struct frame *frame)
{
    switch (frame->vector) {
    case VECTOR_TIMER:
        machine_acknowledge_timer();
        return schedule();
    case VECTOR_SYSTEM_CALL:
        return system_call(frame);
    default:
        shut_down("panic: unexpected trap\n", 1);
    }
}

void kernel_main(void)
{
    machine_start();
    task_create("primes", primes_elf);
    task_create("sort", sort_elf);
    start_profiling();
    resume(schedule());
}
