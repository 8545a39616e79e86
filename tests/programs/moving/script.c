/* Plays a script of loads, remaps and samples, so that a test knows the truth about each sample.
 * steps.h has the script. Every step that fails is printed by its number. */
#include <opagent.h>
#include <pcsampler.h>
#include <stdio.h>

enum action {
    LOAD, /* a name, a start and a size; with the bytes that are there */
    LOAD_NO_BYTES,
    UNLOAD,
    SAMPLE, /* that many at the address */
    BEGIN,
    END, /* a window, its size and its source */
    TASK,
    ON,
    OFF,
    RESET,
    DUMP
};

#ifndef STREAM
#define STREAM 0
#endif
#ifndef BUFFER_BYTES
#define BUFFER_BYTES 400000
#endif

static const struct step {
    enum action action;
    unsigned address, number, source;
    const char *name;
} steps[] = {
#if __has_include("steps.h")
#include "steps.h"
#endif
};

static int take(const struct step *step)
{
    const PCsamp_registers registers = {step->address, 0x10, 0, 0};
    const void *address = (const void *)step->address;

    switch (step->action) {
    case LOAD:
        return PCsamp_code_load(step->name, address, step->number);
    case LOAD_NO_BYTES:
        return op_write_native_code(op_open_agent(), step->name, step->address, 0, step->number);
    case UNLOAD:
        return PCsamp_code_unload(address);
    case SAMPLE:
        for (unsigned i = 0; i < step->number; i++)
            PCsamp_sample(&registers);
        break;
    case BEGIN:
        PCsamp_remap_begin();
        break;
    case END:
        PCsamp_remap_end(address, step->number, (const void *)step->source);
        break;
    case TASK:
        PCsamp_task(step->number, step->name);
        break;
    case ON:
        PCsamp_on();
        break;
    case OFF:
        PCsamp_off();
        break;
    case RESET:
        PCsamp_reset();
        break;
    case DUMP:
        PCsamp_dump();
        break;
    }
    return 0;
}

int main(void)
{
    static char buffer[BUFFER_BYTES];
    const PCsamp_config config = {.clock = PCSAMP_CLOCK_EXTERNAL,
                                  .stream = STREAM,
                                  .buffer = buffer,
                                  .buffer_size = sizeof buffer};

    if (PCsamp_configure(&config) != 0)
        return 1;
    for (unsigned i = 0; i < sizeof steps / sizeof *steps; i++) {
        int error = take(&steps[i]);
        if (error)
            printf("\nstep %u failed with %d\n", i, error);
    }
    return 0;
}
