/* Samples a kernel that has no sampler in it, from outside, through QEMU's gdb stub. */
#ifndef RECORD_STUB_SAMPLER_H
#define RECORD_STUB_SAMPLER_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *program; /* the kernel's ELF file */
    unsigned rate;       /* samples a second on each CPU; 0 for the default */
    unsigned depth;
    unsigned seed;
    bool wall_clock; /* QEMU runs without -icount */
} StubSettings;

typedef struct {
    gint64 eip; /* -1 if unknown */
    bool is_halted;
} StubPlace;

typedef struct StubSampler StubSampler;

/* Starts a thread that connects to the Unix socket once it exists, lets the machine run, and
 * writes a capture as the samples come. Start QEMU with -S and its gdb stub listening there.
 * With -icount, give it sleep=on: a halted CPU must be halted long enough to be seen. */
StubSampler *stub_sampler_start(const char *socket_path, const StubSettings *settings,
                                FILE *capture);

/* Once QEMU has ended, however it did: completes the capture, leaves it open, and frees the rest.
 * Returns where the alarm last interrupted the kernel. */
StubPlace stub_sampler_finish(StubSampler *sampler);

#endif
