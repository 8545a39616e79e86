/* What the formats of printf and scanf have in common. */
#ifndef SAPC_CONVERSION_H
#define SAPC_CONVERSION_H

#include "../internal.h"
#include <limits.h>

typedef enum {
    SIZE_CHAR,
    SIZE_SHORT,
    SIZE_INT,
    SIZE_LONG,
    SIZE_LONG_LONG
} Size;

/* Far more than memory holds, yet safe to add to. */
enum {
    LARGEST_COUNT = INT_MAX / 16
};

/* Reads a width or a precision. 0 if there is none. */
static inline int parse_count(const char **format)
{
    int count = 0;

    for (; digit_value(**format) < 10; ++*format) {
        count = count * 10 + (**format - '0');
        if (count > LARGEST_COUNT)
            count = LARGEST_COUNT;
    }
    return count;
}

/* Reads a length modifier, if there is one. */
static inline Size parse_size(const char **format)
{
    switch (*(*format)++) {
    case 'h':
        return **format == 'h' ? (++*format, SIZE_CHAR) : SIZE_SHORT;
    case 'l':
        return **format == 'l' ? (++*format, SIZE_LONG_LONG) : SIZE_LONG;
    case 'z':
    case 't':
        return SIZE_LONG;
    case 'j':
    case 'L':
        return SIZE_LONG_LONG;
    default:
        --*format;
        return SIZE_INT;
    }
}

#endif
