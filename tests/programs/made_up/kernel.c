/* Never run: the tests make up recordings of it. */
#define KEPT __attribute__((noinline))

volatile int sink;

KEPT void leaf(void)
{
    sink += 1;
}

KEPT void jumps_to_leaf(void)
{
    sink = 2;
    leaf();
}

KEPT void rest(void)
{
    __asm__ volatile("hlt");
}

#ifdef EDITED
KEPT void added(void)
{
    sink = 77;
}
#endif

#define WORKER(n)                                                                                  \
    KEPT void work_##n(void)                                                                       \
    {                                                                                              \
        for (int i = 0; i < (n); i++)                                                              \
            sink = sink * (1000 + (n)) + (0x1234567 * (n));                                        \
    }                                                                                              \
    KEPT void call_##n(void)                                                                       \
    {                                                                                              \
        work_##n();                                                                                \
        sink++;                                                                                    \
    }

WORKER(1)
WORKER(2)
WORKER(3)
WORKER(4)
WORKER(5)
WORKER(6)
WORKER(7)
WORKER(8)
WORKER(9)

KEPT void start(void)
{
    jumps_to_leaf();
    sink++;
}
