/* Runs one workload under one sampler, between the two marks that the oracle looks for. */
#include <stdio.h>

#include "workloads.h"

enum {
    SETTINGS_ADDRESS = 0x380000
};

struct settings settings;
volatile unsigned sink;

DISTINCT static unsigned long long measure_from(void)
{
    return now();
}

DISTINCT static unsigned long long measure_to(void)
{
    return now();
}

__attribute__((weak)) void start_sampler(void)
{
}

__attribute__((weak)) void stop_sampler(void)
{
}

int main(void)
{
    settings = *(const struct settings *)SETTINGS_ADDRESS;
    printf("started\n");
    start_sampler();

    unsigned long long start = measure_from();
    unsigned long long end = start + (unsigned long long)settings.periods * (settings.period / 256);
    do
        ((void (*)(void))settings.workload)();
    while (now() < end);
    unsigned long long elapsed = measure_to() - start;

    stop_sampler();
    printf("elapsed %u us\n", (unsigned)(elapsed / 1000));
    return 0;
}
