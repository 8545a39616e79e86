/* Programs that `make bench-cycles` builds twice: for the model, and for the host's own CPU. */
#ifndef TIMED_H
#define TIMED_H

#include "../workloads/workloads.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The same in both builds, unlike rand. */
static inline unsigned next_random(void)
{
    static unsigned state = 2463534242U;

    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

/* The host's page faults then fall in a function that is not compared. The model has none. */
void touch_pages(volatile void *memory, unsigned size);

/* Each program's. */
void timed_round(void);

#endif
