/* Programs that are hard on a sampler. main.c runs one of them, a round at a time. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include <pcsampler.h>

/* A function that the compiler must leave as a function, under its own name. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline))
#else
#define DISTINCT __attribute__((noipa))
#endif

enum sampler {
    LEFT_TO_RECORD,
    TEXTBOOK,
    PLAIN, /* PCsamp_on, PCsamp_off and PCsamp_histogram */
    CONFIGURED
};

/* bench/runs.py has QEMU put these in memory, in this order. */
struct settings {
    unsigned workload; /* the address of its round */
    unsigned parameter;
    unsigned periods; /* to run for */
    unsigned period;  /* the sampler's mean period, in 1/256 ns */
    unsigned shift;   /* an instruction takes 2 ** shift ns */
    unsigned sampler;
    /* For PCsamp_configure. The textbook sampler takes the rate. */
    unsigned rate, fixed_period, seed, clock, depth, stream;
};

extern struct settings settings;

/* Keeps a result from being optimised away. */
extern volatile unsigned sink;

/* Nanoseconds, under the instruction clock. */
static inline __attribute__((always_inline)) unsigned long long now(void)
{
    unsigned long long cycles;
    __asm__ volatile("rdtsc" : "=A"(cycles));
    return cycles;
}

static inline __attribute__((always_inline)) void spin(unsigned turns)
{
    while (turns--)
        sink++;
}

void lock_step_round(void), masked_round(void), handler_round(void), idle_round(void);
void straight_round(void), tiny_round(void), recursion_round(void), tail_call_round(void);
void string_round(void), division_round(void), odd_frames_round(void), chain_round(void);
void compressor_round(void), interpreter_round(void);

void start_sampler(void), stop_sampler(void);

void textbook_on(unsigned rate);
void textbook_off(void);
void textbook_print(void);

#endif
