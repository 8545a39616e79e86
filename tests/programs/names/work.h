/* Work that no optimiser removes, and that differs from that of any other number. */
extern volatile int sink;

#define WORK(number)                                                                               \
    for (volatile int turn = 0; turn < (number); turn++)                                           \
    sink = (number)

/* A test builds with -DINLINING=always_inline or noinline. */
#ifndef INLINING
#define INLINING noinline
#endif
#define CHOSEN inline __attribute__((INLINING))
#define CALLED __attribute__((noinline))
