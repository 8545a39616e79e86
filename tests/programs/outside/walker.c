/* The user program of paths.h. Some walks end in a longjmp, and on i386 some touch a page that the
 * kernel keeps taking away. */
#include "paths.h"

#ifndef WALKS
#define WALKS 3000
#endif

enum {
    BORROWED_PAGE = 0x800000
};

typedef struct {
    unsigned random;
    void *landing[5];
} Walker;

#define INLINE static inline __attribute__((always_inline))

INLINE unsigned below(Walker *walker, unsigned limit)
{
    walker->random = walker->random * 1664525 + 1013904223;
    return (walker->random >> 16) % limit;
}

INLINE long ask(long number)
{
#ifdef __x86_64__
    __asm__ volatile("syscall"
                     : "+D"(number)::"rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11",
                       "memory");
#else
    __asm__ volatile("int $0x80" : "+a"(number)::"memory");
#endif
    return number;
}

/* One place for all system calls, as in a C library. */
FUNCTION static long request(long number)
{
    return ask(number);
}

/* All tasks are often interrupted at the same instruction here. */
FUNCTION static void linger(unsigned turns)
{
#ifndef __x86_64__
    if (turns % 16 == 0)
        ++*(volatile char *)BORROWED_PAGE;
#endif
    SPIN(turns);
}

#define LEAF(name)                                                                                 \
    FUNCTION static void name(Walker *walker, unsigned path)                                       \
    {                                                                                              \
        SPIN(below(walker, 200));                                                                  \
        linger(below(walker, 600));                                                                \
        if (below(walker, 4) == 0)                                                                 \
            request(REQUEST_SERVE + path);                                                         \
        if (below(walker, 8) == 0)                                                                 \
            __builtin_longjmp(walker->landing, 1);                                                 \
    }
EACH_PATH(LEAF, leaf_)

typedef void Step(Walker *walker, unsigned path);
static Step *const leaves[] = {EACH_PATH(LISTED, leaf_)};

#define STEP(name, number, next)                                                                   \
    FUNCTION static void name(Walker *walker, unsigned path)                                       \
    {                                                                                              \
        path = 3 * path + (number);                                                                \
        (next)(walker, path);                                                                      \
    }
#define STEPS(place, next)                                                                         \
    STEP(place##_a, 0, next)                                                                       \
    STEP(place##_b, 1, next)                                                                       \
    STEP(place##_c, 2, next) static Step *const place[] = {place##_a, place##_b, place##_c};

STEPS(third, leaves[path])
STEPS(second, third[below(walker, 3)])
STEPS(first, second[below(walker, 3)])

FUNCTION static void walk(Walker *walker)
{
    if (__builtin_setjmp(walker->landing)) {
        SPIN(300);
    } else {
        first[below(walker, 3)](walker, 0);
    }
}

/* The child goes on under callers that only its parent has called. */
FUNCTION static void walk_all(Walker *walker)
{
#ifndef __x86_64__
    if (request(REQUEST_FORK) == 0)
        walker->random++;
#endif
    for (int i = 0; i < WALKS; i++)
        walk(walker);
}

__attribute__((section(".text.entry"))) void walker_main(void)
{
    walk_all(&(Walker){.random = SEED});
    request(REQUEST_EXIT);
}
