#include "timed.h"

struct settings settings;
volatile unsigned sink;

void touch_pages(volatile void *memory, unsigned size)
{
    for (unsigned offset = 0; offset < size; offset += 4096)
        ((volatile char *)memory)[offset] = 0;
}

int main(void)
{
    for (unsigned round = 0; round < ROUNDS; round++)
        ROUND();
    return 0;
}
