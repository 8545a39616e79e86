/* What the kernel and its programs agree on. */
#ifndef SYSTEM_H
#define SYSTEM_H

/* Each program makes this many system calls for work. A round of all is 120,000 instructions. */
#ifndef ROUNDS
#define ROUNDS 200
#endif

#define ROUTINE __attribute__((noinline)) static

enum {
    CALL_EXIT,
    CALL_WORK
};

static inline void call_kernel(long number)
{
    __asm__ volatile("syscall"
                     : "+D"(number)::"rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11",
                       "memory");
}

/* Two instructions a turn. */
static inline __attribute__((always_inline)) void spin(unsigned turns)
{
    __asm__ volatile("1: decl %0; jnz 1b" : "+r"(turns));
}

#endif
