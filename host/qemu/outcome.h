/* How a run ended, in words and as an exit status. */
#ifndef QEMU_OUTCOME_H
#define QEMU_OUTCOME_H

#include "format/machine.h"
#include "qemu/image.h"

enum {
    EXIT_FAULT = 125,
    EXIT_SIGNALLED = 128 /* plus the signal's number, as in the shell */
};

typedef enum {
    ENDED_NOT_YET,
    ENDED_BY_PROGRAM,  /* the value is its status */
    ENDED_BY_FAULT,    /* the value is the vector */
    ENDED_BY_OVERFLOW, /* of the stack */
    ENDED_BY_RESET,    /* a triple fault, most likely */
    ENDED_BY_HALT,     /* every CPU sits in cli; hlt */
    ENDED_BY_TIMEOUT,
    ENDED_BY_SIGNAL,  /* to us; the value is its number */
    ENDED_BY_QEMU,    /* the value is its wait status */
    ENDED_UNSTARTED,  /* QEMU refused its arguments */
    ENDED_BY_OUTPUT,  /* the value is errno */
    ENDED_BY_CAPTURE, /* likewise; the caller reports it */
    ENDED_BY_SAMPLER, /* which could not start; the value is its error, negated */
    ENDED_BY_DEBUGGER
} Ending;

typedef struct {
    Ending ending;
    int value;
    int qemu_status; /* as waitpid gave it */
    bool has_pc;
    Address pc;
    bool is_halted;
    bool changed_shared_page;
    bool lacked_memory;     /* the lab's malloc failed */
    bool is_in_mid_line;    /* the console is */
    int other_port_written; /* 1 or 2 if the program wrote to the port that is not the console */
    int other_port_read;    /* likewise if it listened there */
    char *screen;           /* its text, if the console was silent */
} Outcome;

/* Says on standard error what there is to say, frees the text, and returns the exit status. */
int outcome_report(Outcome *outcome, const Image *image);

#endif
