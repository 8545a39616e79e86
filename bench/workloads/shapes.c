/* Workloads whose code has a shape that misleads a sampler or an unwinder. */
#include "workloads.h"

enum {
    PAGE_BYTES = 4096,
    STRING_BYTES = 1500,
    RECURSION_DEPTH = 40,
    TAIL_CALLS = 20
};

/* An emulator that takes interrupts only between blocks gives this time to the caller. */
DISTINCT static void long_and_straight(void)
{
    unsigned value = sink;

    __asm__ volatile(".rept 200; leal 1(%0, %0, 2), %0; roll $3, %0; .endr" : "+r"(value));
    sink = value;
}

DISTINCT static void short_loop(void)
{
    spin(8);
}

void straight_round(void)
{
    for (int i = 0; i < 10; i++) {
        long_and_straight();
        short_loop();
    }
}

/* Nearly all of these are prologue and epilogue. */
DISTINCT static void nothing(void)
{
    __asm__ volatile("");
}

DISTINCT static unsigned successor(unsigned value)
{
    return value + 1;
}

DISTINCT static unsigned sum_of_successors(unsigned a, unsigned b, unsigned c)
{
    nothing();
    return successor(a) + successor(b) + successor(c);
}

void tiny_round(void)
{
    for (unsigned i = 0; i < 50; i++)
        sink = sum_of_successors(i, sink, successor(i));
}

DISTINCT static unsigned fibonacci(unsigned n)
{
    if (n < 2)
        return n;

    unsigned sum = fibonacci(n - 1) + fibonacci(n - 2);
    sink = sum;
    return sum;
}

static void descend_odd(unsigned depth);

DISTINCT static void descend_even(unsigned depth)
{
    if (depth)
        descend_odd(depth - 1);
    spin(2);
}

DISTINCT static void descend_odd(unsigned depth)
{
    descend_even(depth - 1);
    spin(5);
}

void recursion_round(void)
{
    sink = fibonacci(9);
    descend_even(RECURSION_DEPTH);
}

static unsigned pong(unsigned left, unsigned value);

DISTINCT static unsigned ping(unsigned left, unsigned value)
{
    return left ? pong(left - 1, successor(value) * 3) : value;
}

static unsigned (*volatile next_hop)(unsigned, unsigned) = ping;

DISTINCT static unsigned pong(unsigned left, unsigned value)
{
    spin(3);
    return next_hop(left, value ^ left);
}

void tail_call_round(void)
{
    for (int i = 0; i < 5; i++)
        sink = ping(TAIL_CALLS, sink);
}

static char source[STRING_BYTES], destination[STRING_BYTES];

DISTINCT static void fill(void)
{
    void *to = source;
    unsigned count = STRING_BYTES / 4;

    __asm__ volatile("rep stosl" : "+D"(to), "+c"(count) : "a"(sink) : "memory");
}

DISTINCT static void copy(void)
{
    void *to = destination, *from = source;
    unsigned count = STRING_BYTES;

    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
}

void string_round(void)
{
    fill();
    copy();
    short_loop();
}

/* These go to libgcc, which keeps no frame pointers. */
DISTINCT static unsigned long long mix(unsigned long long value, unsigned long long divisor)
{
    return value / divisor + (unsigned long long)((long long)value % 1000003);
}

void division_round(void)
{
    static unsigned long long value = 1;

    for (int i = 0; i < 20; i++) {
        value = value * 6364136223846793005ULL + 1442695040888963407ULL;
        sink = (unsigned)mix(value, (value >> (value >> 58)) | 1);
    }
}

DISTINCT static void touch(volatile char *bytes)
{
    *bytes = 1;
}

/* gcc finds this frame through ECX, and then through a word in the frame, as it does for main. */
DISTINCT static unsigned realigned(unsigned size, unsigned result)
{
    __attribute__((aligned(64))) char aligned[64];

    touch(aligned);
    touch(__builtin_alloca(size));
    return result;
}

DISTINCT static void larger_than_a_page(void)
{
    char bytes[5000];

    touch(bytes);
    sink = realigned(sink % 100 + 1, sink + 1);
}

DISTINCT static void of_varying_size(unsigned size)
{
    touch(__builtin_alloca(size));
    larger_than_a_page();
    sink++;
}

void odd_frames_round(void)
{
    for (unsigned i = 1; i < 30; i++)
        of_varying_size(i * 7);
}

/* For the cost of a frame: the parameter is a depth, and nearly all the time is at the bottom.
 * Each link has a local, and saves a register. */
#define LINK(name, next)                                                                           \
    DISTINCT static unsigned name(unsigned depth)                                                  \
    {                                                                                              \
        volatile unsigned local = depth;                                                           \
        return (depth > 1 ? next(depth - 1) : bottom()) * depth + local;                           \
    }

DISTINCT static unsigned bottom(void)
{
    spin(200000);
    return 0;
}

static unsigned first_link(unsigned depth);
LINK(third_link, first_link)
LINK(second_link, third_link)
LINK(first_link, second_link)

void chain_round(void)
{
    /* The chain starts at the top of a page, so that its depth alone says when it leaves it. */
    touch(__builtin_alloca((unsigned)__builtin_frame_address(0) % PAGE_BYTES + 1));
    sink = first_link(settings.parameter);
}
