/* Never run: the tests make up recordings of it. Built with another NAME and NUMBER, it has the
 * same second page, as programs with one library do. */
#define KEPT __attribute__((noinline))

#ifndef NAME
#define NAME   work
#define NUMBER 1
#endif

volatile int sink;

KEPT __attribute__((section(".text.shared"), aligned(4096))) int shared(int (*function)(void))
{
    return function() * 1234567 + 7654321;
}

KEPT int NAME(void)
{
    return sink + NUMBER;
}

KEPT int start(void)
{
    return shared(NAME) + 1;
}
