/* The exact decimal digits of a double, found without the FPU. */
#ifndef SAPC_DECIMAL_H
#define SAPC_DECIMAL_H

#include <stdbool.h>

enum {
    MOST_DIGITS = 767 /* of 2^53 * 5^1074 */
};

/* The value is 0.DIGITS * 10^point. Zero has no digits, and its point is 1. */
typedef struct {
    bool negative;
    const char *special; /* "inf", "nan", or NULL for a number */
    int point;
    int count;
    unsigned char reversed[MOST_DIGITS];
} Decimal;

void _sapc_decimal(Decimal *decimal, double value);
/* Keeps that many leading digits. A tie goes to the even one. */
void _sapc_round(Decimal *decimal, int kept);

/* Counting from the first digit. There are zeros on both sides. */
static inline char decimal_digit(const Decimal *decimal, int index)
{
    return (char)('0' + (index >= 0 && index < decimal->count
                             ? decimal->reversed[decimal->count - 1 - index]
                             : 0));
}

#endif
