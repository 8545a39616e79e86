/* QEMU's command line, and the lines that lead into it and out of it. */
#ifndef QEMU_QEMU_H
#define QEMU_QEMU_H

#include "format/capture.h"
#include "qemu/debugger.h"
#include "qemu/image.h"
#include "qemu/standard_program.h"
#include "support/process.h"

typedef struct {
    const Image *image;
    const char *loader_module;            /* boot loader.elf with this, and not the image */
    const struct pcsamp_session *session; /* for a sampler on the target */
    const char *plugin_arguments;         /* for a recording from outside */
    Debugger *debugger;                   /* it starts the machine */
} Boot;

typedef enum {
    LINE_CONSOLE,
    LINE_OTHER_PORT, /* COM1 or COM2, whichever is not the console */
    LINE_EVENTS,     /* struct tutor_event */
    LINE_SAMPLES,
    LINE_MESSAGES, /* QEMU's standard error */
    LINE_COUNT
} Line;

typedef struct {
    GPid process;
    int monitor;           /* a socket that speaks QMP */
    int human_monitor;     /* and one with the "(qemu)" prompt */
    int lines[LINE_COUNT]; /* to read, without blocking */
    int console_input;
    InputKind input_kind;
    int memory;  /* a descriptor, for a standard C program; else -1 */
    int console; /* 1 or 2 */
} Qemu;

/* 1 or 2: the serial port that is not the console. */
static inline int qemu_other_port(const Qemu *qemu)
{
    return qemu->console == 1 ? 2 : 1;
}

/* The QEMU that is to run the image. */
char *qemu_for(const Image *image);

/* Starts QEMU with the machine stopped, following machine_options. */
Qemu qemu_start(const Boot *boot);
/* The instruction clock skips over a halt, unless a debugger must see it. */
bool qemu_skips_halts(const Boot *boot);
/* Whether the machine's time is to be held to the wall clock. */
bool qemu_is_paced(void);
bool qemu_has_disk(const Image *image);

#endif
