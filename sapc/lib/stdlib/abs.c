/* Absolute values. */
#include "../internal.h"
#include <stdlib.h>

REPLACEABLE int abs(int value)
{
    return value < 0 ? -value : value;
}

REPLACEABLE long labs(long value)
{
    return value < 0 ? -value : value;
}
