/* The digits of a double, without sign or point. */
#include "../internal.h"
#include "decimal.h"
#include <stdlib.h>

static char digits[MOST_DIGITS + 1] = "";

static int at_most_all(int count)
{
    return count < MOST_DIGITS ? count : MOST_DIGITS;
}

static char *spell(const Decimal *decimal, int count, int *point, int *negative)
{
    int length = 0;

    if (decimal->special)
        for (; decimal->special[length]; length++)
            digits[length] = decimal->special[length];
    else
        for (; length < at_most_all(count); length++)
            digits[length] = decimal_digit(decimal, length);
    digits[length] = '\0';
    *point = decimal->special ? 0 : decimal->point;
    *negative = decimal->negative;
    return digits;
}

REPLACEABLE char *ecvt(double value, int count, int *point, int *negative)
{
    Decimal decimal;

    _sapc_decimal(&decimal, value);
    if (count > 0)
        _sapc_round(&decimal, count);
    return spell(&decimal, count, point, negative);
}

REPLACEABLE char *fcvt(double value, int count, int *point, int *negative)
{
    Decimal decimal;

    count = count < 0 ? 0 : at_most_all(count);
    _sapc_decimal(&decimal, value);
    _sapc_round(&decimal, decimal.point + count);
    return spell(&decimal, decimal.point + count, point, negative);
}
