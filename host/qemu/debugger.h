/* A gdb on the user's terminal, and its connection to QEMU's stub. */
#ifndef QEMU_DEBUGGER_H
#define QEMU_DEBUGGER_H

#include "qemu/image.h"
#include "support/process.h"

typedef struct {
    GPid process; /* 0 once it has ended */
    int socket;   /* for QEMU to inherit */
    int status;
} Debugger;

/* Starts gdb, and returns when it has connected. It will run the machine to the program's main,
 * and then take the user's commands, a list that ends with NULL. */
Debugger debugger_start(const Image *image, char *const *commands, bool batch);

/* Lets gdb see that QEMU has gone. Our copy of the socket stays open, or gdb would fail to
 * acknowledge QEMU's last words, and report that in place of the program's end. */
void debugger_hang_up(const Debugger *debugger);
bool debugger_has_ended(Debugger *debugger);
void debugger_end(Debugger *debugger);

#endif
