/* Text to integers. There is no errno: a value out of range gives the nearest limit. */
#include "../internal.h"
#include <limits.h>
#include <stdlib.h>

typedef struct {
    bool negative, overflowed;
    unsigned long magnitude;
} Number;

static unsigned choose_base(const char **text, unsigned base)
{
    const char *at = *text;

    if ((base == 0 || base == 16) && at[0] == '0' && (at[1] == 'x' || at[1] == 'X') &&
        digit_value(at[2]) < 16) {
        *text += 2;
        return 16;
    }
    return base ? base : at[0] == '0' ? 8 : 10;
}

static Number parse(const char *text, char **end, int asked_base)
{
    Number number = {0};
    const char *used = text;

    while (is_space(*text))
        text++;
    if (*text == '-' || *text == '+')
        number.negative = *text++ == '-';

    unsigned base = choose_base(&text, (unsigned)asked_base);

    for (; base > 1 && base <= LARGEST_BASE && digit_value(*text) < base; used = ++text) {
        number.overflowed |= __builtin_mul_overflow(number.magnitude, base, &number.magnitude);
        number.overflowed |=
            __builtin_add_overflow(number.magnitude, digit_value(*text), &number.magnitude);
    }
    if (end)
        *end = (char *)used;
    return number;
}

static unsigned long wrapped(Number number)
{
    return number.negative ? -number.magnitude : number.magnitude;
}

REPLACEABLE unsigned long strtoul(const char *text, char **end, int base)
{
    Number number = parse(text, end, base);

    return number.overflowed ? ULONG_MAX : wrapped(number);
}

REPLACEABLE long strtol(const char *text, char **end, int base)
{
    Number number = parse(text, end, base);

    if (number.overflowed || number.magnitude > LONG_MAX)
        return number.negative ? LONG_MIN : LONG_MAX;
    return (long)wrapped(number);
}

/* These two wrap around, as the lab's do. */
REPLACEABLE long atol(const char *text)
{
    return (long)wrapped(parse(text, NULL, 10));
}

REPLACEABLE int atoi(const char *text)
{
    return (int)wrapped(parse(text, NULL, 10));
}
