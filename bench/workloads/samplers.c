/* The samplers on the target. Without this file the program makes no sampler call. */
#include <stdio.h>
#include <stdlib.h>

#include "workloads.h"

enum {
    BUFFER_BYTES = 1 << 14
};

static unsigned buffer[BUFFER_BYTES / sizeof(unsigned)];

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

void start_sampler(void)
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

void stop_sampler(void)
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
