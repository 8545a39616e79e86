/* A gdb on the user's terminal, and its connection to QEMU's stub. */
#ifndef QEMU_DEBUGGER_H
#define QEMU_DEBUGGER_H

#include "qemu/gdb_relay.h"
#include "qemu/image.h"
#include "support/process.h"

typedef struct {
    GPid process; /* 0 once it has ended */
    int status;
    GdbRelay relay;
    int qemu_socket;   /* the stub's end of the relay, for QEMU to inherit */
    bool has_prompt;   /* at a terminal */
    bool shares_input; /* it takes its commands from standard input, or runs at that terminal */
} Debugger;

/* Starts gdb, and returns when it has connected. It will run the machine to the program's main,
 * and then take the user's commands, a list that ends with NULL. */
Debugger debugger_start(const Image *image, char *const *commands, bool batch);

/* Whether the next byte of standard input is the program's. */
bool debugger_yields_input(const Debugger *debugger, bool program_wants_key);
bool debugger_has_ended(Debugger *debugger);
void debugger_end(Debugger *debugger);

#endif
