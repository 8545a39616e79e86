/* Writes a made-up capture of a program: 100,000 distinct stacks, 16 deep, in random order.
 * Usage: big_capture PROGRAM SAMPLES */
#include <stdlib.h>

#include "capture/writer.h"
#include "program/identity.h"
#include "support/messages.h"

enum {
    STACKS = 100000,
    DEPTH = 16,
    CALLS = 4, /* from each function */
    MILLIHERTZ = 5500000
};

typedef struct {
    guint32 addresses[DEPTH];
} Walk;

/* A path through a fixed call graph, from its one root. The number picks the call at each level. */
static Walk walk(const GPtrArray *functions, guint32 number)
{
    guint32 choices = number * 2654435761U, function = 0;
    Walk path;

    for (guint level = 0; level < DEPTH; level++, choices /= CALLS) {
        const Symbol *symbol = functions->pdata[function];
        path.addresses[level] = symbol->address + 1 + choices % CALLS * (symbol->size / CALLS);
        function = (function * CALLS + choices % CALLS + 1) % functions->len;
    }
    return path;
}

static void write_samples(CaptureWriter *writer, const GPtrArray *functions, guint32 count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    CaptureSample sample = {.depth = DEPTH - 1};

    for (; sample.index < count; sample.index++) {
        Walk path =
            walk(functions, sample.index < STACKS ? sample.index : g_rand_int(random) % STACKS);
        memcpy(sample.callers, path.addresses, sample.depth * sizeof *sample.callers);
        sample.pc = path.addresses[DEPTH - 1];
        capture_write_sample(writer, &sample);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc != 3)
        fail("usage: big_capture PROGRAM SAMPLES");

    g_autoptr(Program) program = program_open(argv[1], &error);
    if (!program)
        fail("%s", error->message);

    const struct pcsamp_run run = {.clock = 1,
                                   .millihertz = MILLIHERTZ,
                                   .depth = DEPTH - 1,
                                   .cpus = 1,
                                   .missed = PCSAMP_UNKNOWN};
    const struct pcsamp_cpu_account account = {.taken = (guint32)strtoul(argv[2], NULL, 10)};
    const struct pcsamp_build build = program_describe_build(program);
    CaptureWriter *writer = capture_writer_new(stdout, 0);

    capture_write_words(writer, PCSAMP_PACKET_RUN, &run, sizeof run);
    capture_write_words(writer, PCSAMP_PACKET_BUILD, &build, sizeof build);
    write_samples(writer, program_section_at(program, build.start)->symbols, account.taken);
    capture_write_words(writer, PCSAMP_PACKET_CPU, &account, sizeof account);
    capture_write_end(writer);
    capture_writer_close(writer);
    return fflush(stdout) != 0;
}
