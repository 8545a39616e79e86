/* 64-bit division under libgcc's names, for links that have no libgcc. */
#include "../internal.h"
#include <stdint.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* Inlined, so that a profile shows the function that was called. */
#define INLINE static inline __attribute__((always_inline))

INLINE uint64_t divide(uint64_t dividend, uint64_t divisor, uint64_t *remainder)
{
    uint64_t quotient = 0;

    if (divisor >> 32 == 0) {
        /* Two steps of long division. A divisor of 0 faults, as it does in 32 bits. */
        uint32_t high = (uint32_t)(dividend >> 32), low = (uint32_t)dividend;
        uint32_t carried = high % (uint32_t)divisor;

        __asm__("divl %2" : "+a"(low), "+d"(carried) : "rm"((uint32_t)divisor) : "cc");
        quotient = (uint64_t)(high / (uint32_t)divisor) << 32 | low;
        dividend = carried;
    } else {
        for (int shift = __builtin_clz((uint32_t)(divisor >> 32)); shift >= 0; shift--) {
            bool fits = dividend >= divisor << shift;

            dividend -= fits ? divisor << shift : 0;
            quotient = quotient << 1 | fits;
        }
    }
    *remainder = dividend;
    return quotient;
}

INLINE uint64_t negated_if(bool condition, uint64_t value)
{
    return condition ? -value : value;
}

INLINE int64_t divide_signed(int64_t dividend, int64_t divisor, int64_t *remainder)
{
    uint64_t rest;
    uint64_t quotient = divide(negated_if(dividend < 0, (uint64_t)dividend),
                               negated_if(divisor < 0, (uint64_t)divisor), &rest);

    *remainder = (int64_t)negated_if(dividend < 0, rest);
    return (int64_t)negated_if((dividend < 0) != (divisor < 0), quotient);
}

REPLACEABLE uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder)
{
    return divide(dividend, divisor, remainder ? remainder : &(uint64_t){0});
}

REPLACEABLE uint64_t __udivdi3(uint64_t dividend, uint64_t divisor)
{
    return divide(dividend, divisor, &dividend);
}

REPLACEABLE uint64_t __umoddi3(uint64_t dividend, uint64_t divisor)
{
    divide(dividend, divisor, &dividend);
    return dividend;
}

REPLACEABLE int64_t __divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder)
{
    return divide_signed(dividend, divisor, remainder);
}

REPLACEABLE int64_t __divdi3(int64_t dividend, int64_t divisor)
{
    return divide_signed(dividend, divisor, &dividend);
}

REPLACEABLE int64_t __moddi3(int64_t dividend, int64_t divisor)
{
    divide_signed(dividend, divisor, &dividend);
    return dividend;
}
