#include "decimal.h"
#include <stddef.h>

enum {
    FRACTION_BITS = 52,
    EXPONENT_MASK = 0x7ff,
    EXPONENT_BIAS = 1023,
    LARGEST_FACTOR = 1 << 26 /* times five, times a digit, fits in 32 bits */
};

static void multiply_and_add(Decimal *decimal, unsigned factor, unsigned carry)
{
    for (int index = 0; index < decimal->count; index++) {
        carry += decimal->reversed[index] * factor;
        decimal->reversed[index] = (unsigned char)(carry % 10);
        carry /= 10;
    }
    for (; carry; carry /= 10)
        decimal->reversed[decimal->count++] = (unsigned char)(carry % 10);
}

static void multiply_by_power(Decimal *decimal, unsigned base, int exponent)
{
    while (exponent > 0) {
        unsigned factor = 1;

        for (; exponent > 0 && factor < LARGEST_FACTOR; exponent--)
            factor *= base;
        multiply_and_add(decimal, factor, 0);
    }
}

void _sapc_decimal(Decimal *decimal, double value)
{
    union {
        double value;
        unsigned long long bits;
    } number = {value};
    unsigned long long mantissa = number.bits & ((1ULL << FRACTION_BITS) - 1);
    int exponent = (int)(number.bits >> FRACTION_BITS & EXPONENT_MASK);

    decimal->negative = number.bits >> 63;
    decimal->special = exponent != EXPONENT_MASK ? NULL : mantissa ? "nan" : "inf";
    decimal->count = 0;
    decimal->point = 1;
    if (decimal->special || (!exponent && !mantissa))
        return;

    if (exponent)
        mantissa |= 1ULL << FRACTION_BITS;
    exponent = (exponent ? exponent : 1) - EXPONENT_BIAS - FRACTION_BITS;
    for (int shift = 48; shift >= 0; shift -= 16)
        multiply_and_add(decimal, 1 << 16, (unsigned short)(mantissa >> shift));

    /* To halve is to multiply by five and move the point. */
    multiply_by_power(decimal, 2, exponent);
    multiply_by_power(decimal, 5, -exponent);
    decimal->point = decimal->count + (exponent < 0 ? exponent : 0);
}

static bool rounds_up(const Decimal *decimal, int kept)
{
    char first_dropped = decimal_digit(decimal, kept);

    if (first_dropped != '5')
        return first_dropped > '5';
    for (int index = kept + 1; index < decimal->count; index++)
        if (decimal_digit(decimal, index) != '0')
            return true;
    return (decimal_digit(decimal, kept - 1) - '0') % 2;
}

void _sapc_round(Decimal *decimal, int kept)
{
    if (kept >= decimal->count)
        return;

    bool up = rounds_up(decimal, kept);

    if (kept < 0)
        kept = 0;
    for (int index = 0; index < kept; index++)
        decimal->reversed[index] = decimal->reversed[decimal->count - kept + index];
    decimal->count = kept;
    multiply_and_add(decimal, 1, up);
    decimal->point = decimal->count ? decimal->point + decimal->count - kept : 1;
}
