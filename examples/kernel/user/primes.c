/* Counts primes in two ways. */
#include "system.h"

enum {
    LIMIT = 150000
};

static int is_prime(unsigned number)
{
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return 1;
}

static unsigned count_by_trial(void)
{
    unsigned count = 0;

    for (unsigned number = 2; number < LIMIT; number++)
        count += is_prime(number);
    return count;
}

static unsigned count_by_sieve(void)
{
    static char composite[LIMIT];
    unsigned count = 0;

    for (unsigned number = 2; number < LIMIT; number++) {
        if (composite[number])
            continue;
        count++;
        for (unsigned multiple = 2 * number; multiple < LIMIT; multiple += number)
            composite[multiple] = 1;
    }
    return count;
}

void program(void)
{
    int agree = count_by_trial() == count_by_sieve();

    call_system(SYSTEM_PRINT, agree ? "primes: both counts agree\n" : "primes: wrong\n", 0);
    call_system(SYSTEM_EXIT, 0, 0);
}
