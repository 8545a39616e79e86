/* A delay loop over a global, as course programs have, with start-up code of its own. */
#define COUNT 20000000

int counter;

void _start(void);

void _start(void)
{
    for (counter = 0; counter < COUNT; counter++)
        continue;
    __asm__ volatile("int $3");
}
