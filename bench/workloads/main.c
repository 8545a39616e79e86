/* Runs one workload under one sampler, between the two marks that the oracle looks for. */
#include <stdio.h>
#include <stdlib.h>

#include "format/capture.h"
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

/* Read in place: a function that ticks also run would be taken for the sampler's. A tick between
 * the two reads can only make the answer too low. */
static unsigned samples_taken(void)
{
    extern volatile struct pcsamp_ring_image pcsamp_ring;
    unsigned laps = pcsamp_ring.laps, left = pcsamp_ring.left;

    return left ? (laps + 1) * PCSAMP_RING_ENTRIES - left : textbook_taken;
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
    } else {
        PCsamp_reset(); /* `pcsamp record` has been sampling since before main */
    }

    unsigned long long start = measure_from();
    do
        ((void (*)(void))settings.workload)();
    while (samples_taken() < settings.samples);
    unsigned long long elapsed = measure_to() - start;

    if (settings.textbook) {
        textbook_off();
        textbook_print();
    } else {
        PCsamp_off();
        if (settings.rate)
            PCsamp_dump();
    }
    printf("elapsed %u us\n", (unsigned)(elapsed / 1000));
    return 0;
}
