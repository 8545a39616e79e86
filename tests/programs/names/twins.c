/* Equal functions, which gcc or the linker folds; and aliases, which are no functions. */
#include "work.h"

volatile int sink;

static CALLED void apples(void)
{
    WORK(1);
}

static CALLED void pears(void)
{
    WORK(1);
}

#define LONG_BODY                                                                                  \
    WORK(2);                                                                                       \
    WORK(3);                                                                                       \
    WORK(4);                                                                                       \
    WORK(5);                                                                                       \
    WORK(6);                                                                                       \
    WORK(7);                                                                                       \
    WORK(8);                                                                                       \
    WORK(9)

void north(void)
{
    LONG_BODY;
}

void south(void)
{
    LONG_BODY;
}

static CALLED void fallback(void)
{
    WORK(10);
}

void adc(void) __attribute__((weak, alias("fallback")));

CALLED void release(void)
{
    WORK(11);
}

void crelease(void) __attribute__((alias("release")));
void drop(void) __attribute__((weak, alias("release")));

CALLED void forward(void)
{
    release();
}

void (*volatile pointers[])(void) = {north, south, adc, forward};

int main(void)
{
    apples();
    pears();
    return 0;
}
