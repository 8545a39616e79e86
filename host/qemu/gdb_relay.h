/* Carries gdb's packets to QEMU's stub and back, and so knows when the program runs. For that time
 * the terminal is raw. It is put back before gdb hears of a stop, and sets it up for its prompt. */
#ifndef QEMU_GDB_RELAY_H
#define QEMU_GDB_RELAY_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int gdb, stub; /* sockets; each is -1 once its other end has gone */
    bool is_running;
    gint64 running_since, stopped_at;
} GdbRelay;

/* Call when that socket is readable. */
void gdb_relay_from_gdb(GdbRelay *relay);
void gdb_relay_from_stub(GdbRelay *relay);

/* For how many microseconds gdb's present command has been running the program. */
gint64 gdb_relay_running_time(const GdbRelay *relay);

#endif
