/* Pairs that run the same instructions, one of each bound by memory, branches or division. */
#include "timed.h"

enum {
    SIDE = 2048,
    LINKS = 1 << 22,
    STEPS = 1 << 18,
    CHOICES = 1 << 21
};

static unsigned grid[SIDE][SIDE], links[LINKS * 8];
static unsigned char shuffled[CHOICES], sorted[CHOICES];

DISTINCT static void fill(void)
{
    touch_pages(links, sizeof links);
    touch_pages(grid, sizeof grid);
    /* Any such generator with these remainders visits every link. */
    for (unsigned i = 0; i < LINKS; i++)
        links[i * 8] = (i * 1664525 + 1013904223) % LINKS * 8;
    for (unsigned i = 0; i < CHOICES; i++) {
        shuffled[i] = (unsigned char)(next_random() >> 8);
        sorted[i] = (unsigned char)(i / (CHOICES / 256));
    }
    for (unsigned i = 0; i < SIDE * SIDE; i++)
        grid[i / SIDE][i % SIDE] = i;
}

DISTINCT static unsigned by_rows(void)
{
    unsigned sum = 0;

    for (unsigned row = 0; row < SIDE; row++)
        for (unsigned column = 0; column < SIDE; column++)
            sum += grid[row][column];
    return sum;
}

DISTINCT static unsigned by_columns(void)
{
    unsigned sum = 0;

    for (unsigned column = 0; column < SIDE; column++)
        for (unsigned row = 0; row < SIDE; row++)
            sum += grid[row][column];
    return sum;
}

DISTINCT static unsigned chase(unsigned at)
{
    for (unsigned i = 0; i < STEPS; i++)
        at = links[at];
    return at;
}

static inline void choose(const unsigned char *values)
{
    for (unsigned i = 0; i < CHOICES; i++)
        if (values[i] >= 128)
            sink = i;
}

DISTINCT static void random_branches(void)
{
    choose(shuffled);
}

DISTINCT static void sorted_branches(void)
{
    choose(sorted);
}

DISTINCT static unsigned divide(unsigned by)
{
    unsigned value = 1;

    for (unsigned i = 0; i < 2 * CHOICES; i++)
        value = (value ^ ~i) / by;
    return value;
}

DISTINCT static unsigned add(unsigned by)
{
    unsigned value = 1;

    for (unsigned i = 0; i < 2 * CHOICES; i++)
        value = (value ^ ~i) + by;
    return value;
}

void timed_round(void)
{
    static unsigned at;

    if (!links[0])
        fill();
    at = chase(at);
    sink = by_rows() + by_columns() + divide(3) + add(3);
    random_branches();
    sorted_branches();
}
