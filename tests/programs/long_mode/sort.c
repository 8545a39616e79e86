/* A user program. Both are linked at one address. */
#include "system.h"

enum {
    COUNT = 80
};

static volatile unsigned numbers[COUNT];

ROUTINE void fill(void)
{
    for (unsigned i = 0; i < COUNT; i++)
        numbers[i] = COUNT - i;
}

ROUTINE void insertion_sort(void)
{
    for (unsigned i = 1; i < COUNT; i++) {
        unsigned moving = numbers[i], place = i;

        for (; place > 0 && numbers[place - 1] > moving; place--)
            numbers[place] = numbers[place - 1];
        numbers[place] = moving;
    }
}

__attribute__((section(".text.start"))) void sort_main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        fill();
        insertion_sort();
        call_kernel(CALL_WORK);
    }
    call_kernel(CALL_EXIT);
}
