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

static void start_pcsampler(void)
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
    PCsamp_on();
}

int main(void)
{
    settings = *(const struct settings *)SETTINGS_ADDRESS;
    printf("started\n");
    if (settings.textbook) {
        textbook_on(settings.textbook);
    } else if (settings.rate) {
        start_pcsampler();
    }

    unsigned long long start = measure_from();
    do
        ((void (*)(void))settings.workload)();
    while (!settings.microseconds || now() - start < settings.microseconds * 1000ULL);
    unsigned long long elapsed = measure_to() - start;

    if (settings.textbook) {
        textbook_off();
        textbook_print();
    } else if (settings.rate) {
        PCsamp_off();
        PCsamp_dump();
    }
    printf("elapsed %u us\n", (unsigned)(elapsed / 1000));
    return 0;
}
