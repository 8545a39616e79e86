/* Sorts small batches of the kernel's random numbers. */
#include "system.h"

enum {
    BATCHES = 1000,
    BATCH_SIZE = 64
};

static void insertion_sort(unsigned *numbers, int count)
{
    for (int next = 1; next < count; next++) {
        unsigned number = numbers[next];
        int place = next;

        for (; place > 0 && numbers[place - 1] > number; place--)
            numbers[place] = numbers[place - 1];
        numbers[place] = number;
    }
}

static int is_sorted(const unsigned *numbers, int count)
{
    for (int i = 1; i < count; i++)
        if (numbers[i - 1] > numbers[i])
            return 0;
    return 1;
}

void program(void)
{
    unsigned numbers[BATCH_SIZE] = {0};
    int sorted = 1;

    for (int batch = 0; batch < BATCHES; batch++) {
        call_system(SYSTEM_RANDOM, numbers, BATCH_SIZE);
        insertion_sort(numbers, BATCH_SIZE);
        sorted &= is_sorted(numbers, BATCH_SIZE);
    }
    call_system(SYSTEM_PRINT, sorted ? "sort: every batch is in order\n" : "sort: wrong\n", 0);
    call_system(SYSTEM_EXIT, 0, 0);
}
