/* The lab's generator, so that a seed gives the numbers that it gave there. */
#include "../internal.h"
#include <stdlib.h>

static unsigned state = 1;

REPLACEABLE int rand(void)
{
    state = state * 1103515245 + 12345;
    return (int)(state >> 16 & RAND_MAX);
}

REPLACEABLE void srand(unsigned int seed)
{
    state = seed;
}
