/* A user program. Both are linked at one address. */
#include "system.h"

static volatile unsigned found;

ROUTINE int is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

ROUTINE void count_primes(void)
{
    for (unsigned number = 2; number < 800; number++)
        found += (unsigned)is_prime(number);
}

__attribute__((section(".text.start"))) void primes_main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        count_primes();
        call_kernel(CALL_WORK);
    }
    call_kernel(CALL_EXIT);
}
