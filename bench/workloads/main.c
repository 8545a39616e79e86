/* Runs one workload under one sampler, between the two marks that the oracle looks for. */
#include <stdio.h>
#include <stdlib.h>

#include "workloads.h"

enum {
    SETTINGS_ADDRESS = 0x380000,
    BUFFER_BYTES = 1 << 14
};

struct settings settings;
volatile unsigned sink;

static unsigned buffer[BUFFER_BYTES / sizeof(unsigned)];

DISTINCT static unsigned long long measure_from(void)
{
    return now();
}

DISTINCT static unsigned long long measure_to(void)
{
    return now();
}

static void configure(void)
{
    static PCsamp_config config;

    config.rate = settings.rate;
    config.fixed_period = (int)settings.fixed_period;
    config.seed = settings.seed;
    config.clock = (int)settings.clock;
    config.depth = settings.depth;
    config.stream = (int)settings.stream;
    if (config.depth) {
        config.buffer = buffer;
        config.buffer_size = sizeof buffer;
    }

    int error = PCsamp_configure(&config);
    if (error) {
        printf("%s\n", PCsamp_strerror(error));
        exit(1);
    }
}

static void start_sampler(void)
{
    switch (settings.sampler) {
    case LEFT_TO_RECORD:
        PCsamp_reset(); /* it has been sampling since before main */
        break;
    case TEXTBOOK:
        textbook_on(settings.rate);
        break;
    case CONFIGURED:
        configure();
        PCsamp_on();
        break;
    default:
        PCsamp_on();
    }
}

static void stop_sampler(void)
{
    if (settings.sampler == TEXTBOOK) {
        textbook_off();
        textbook_print();
        return;
    }
    PCsamp_off();
    if (settings.sampler == PLAIN)
        PCsamp_histogram();
    else if (settings.sampler == CONFIGURED)
        PCsamp_dump();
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
