/* What the sampler's test programs share. They take their case from -D options. */
#include <cpu.h>
#include <pic.h>
#include <stdio.h>
#include <stdlib.h>
#include <timer.h>

#include "sampler/core.h"

#define INTERRUPTS_ON       0x200
#define INSTRUCTIONS_PER_MS 125000 /* of `pcsamp run`'s instruction clock */

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("line %d: %s\n", __LINE__, #condition);                                         \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/* That many instructions, in the caller's own code. */
#define SPIN(instructions)                                                                         \
    do {                                                                                           \
        unsigned turns = (instructions) / 2;                                                       \
        __asm__ volatile("1: decl %0; jnz 1b" : "+r"(turns) : : "cc", "memory");                   \
    } while (0)

static inline void spin_ms(unsigned milliseconds)
{
    SPIN(milliseconds * INSTRUCTIONS_PER_MS);
}

static inline void set_timer(unsigned char mode, unsigned count)
{
    outpt(TIMER_CNTRL_PORT, TIMER0 | TIMER_SET_ALL | mode);
    outpt(TIMER0_COUNT_PORT, count & 0xff);
    outpt(TIMER0_COUNT_PORT, count >> 8 & 0xff);
}

static inline unsigned long long gate_of(unsigned vector)
{
    unsigned limit;
    char *idt;

    locate_idt(&limit, &idt);
    return ((volatile unsigned long long *)(idt - KERNEL_BASE_LA))[vector];
}

static inline unsigned ticks_taken(void)
{
    return pcsamp_ring_taken(&pcsamp_ring);
}

#ifndef CONFIG
#define CONFIG 0
#endif

/* From -DCONFIG='.clock = ..., .rate = ...'. */
static inline void configure(void)
{
    static const PCsamp_config config = {CONFIG};
    int error = PCsamp_configure(&config);

    if (error) {
        printf("%s\n", PCsamp_strerror(error));
        exit(2);
    }
}
