/* For tests that give the same seeded input to a function of the SAPC library and to the host's. */
#ifndef TESTS_SAPC_PROPERTY_H
#define TESTS_SAPC_PROPERTY_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Declares the library's twin of a host function. */
#define TWIN(name) extern __typeof__(name) sapc_##name

#define ONE_OF(...)                                                                                \
    ((const char *[]){__VA_ARGS__}[below(G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))])

enum {
    ROUNDS = 20000
};

static inline uint64_t random_bits(void)
{
    static uint64_t state = 0x5a9c5a9c;

    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static inline int below(int limit)
{
    return (int)(random_bits() % (unsigned)limit);
}

/* Of any magnitude, and often next to a power of two. */
static inline uint64_t random_integer(void)
{
    uint64_t value =
        below(4) ? random_bits() >> below(64) : (1ULL << below(64)) - (unsigned)below(2);

    return below(3) ? value : -value;
}

/* Any bit pattern, or a short fraction, which may be a tie when it is rounded. */
static inline double random_double(void)
{
    union {
        uint64_t bits;
        double value;
    } any = {random_bits()};
    static const double edges[] = {0,
                                   -0.0,
                                   0.5,
                                   9.5,
                                   999999.5,
                                   1e-4,
                                   5e-324,
                                   0x1.fffffffffffffp-1022,
                                   1.7976931348623157e308,
                                   __builtin_inf(),
                                   -__builtin_inf()};

    if (below(8) == 0)
        return edges[below(G_N_ELEMENTS(edges))];
    return below(8) ? (below(2000001) - 1000000) / (below(2) ? 1000.0 : 1 << below(30)) : any.value;
}

/* On the heap at its exact size, so that ASan sees any read past its end. */
static inline char *random_text(const char *alphabet, int longest)
{
    int length = below(longest + 1);
    char *text = g_malloc((size_t)length + 1);

    for (int index = 0; index < length; index++)
        text[index] = alphabet[below((int)strlen(alphabet))];
    text[length] = '\0';
    return text;
}

static inline int sign_of(int value)
{
    return (value > 0) - (value < 0);
}

#endif
