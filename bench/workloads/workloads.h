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

/* bench/runs.py has QEMU put these in memory, in this order. */
struct settings {
    unsigned workload; /* the address of its round */
    unsigned parameter;
    unsigned samples;  /* to run for */
    unsigned period;   /* the sampler's mean period, in 1/256 ns */
    unsigned shift;    /* an instruction takes 2 ** shift ns */
    unsigned textbook; /* its count for the PIT, or 0 to use pcsampler */
    /* For PCsamp_configure. Without a rate the program leaves sampling to `pcsamp record`. */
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
void compressor_round(void);

extern volatile unsigned textbook_taken;

void textbook_on(unsigned pit_count);
void textbook_off(void);
void textbook_print(void);

#endif
