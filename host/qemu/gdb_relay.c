#include "qemu/gdb_relay.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "qemu/terminal.h"

enum {
    PACKET_START = '$', /* escaped anywhere else */
    /* A `next` stops the program many times, but not for as long as a person does. */
    MAX_STEP_MICROSECONDS = 100000
};

static bool resumes(const char *bytes, size_t size)
{
    const char *packet = memrchr(bytes, PACKET_START, size);

    return packet &&
           (g_str_has_prefix(packet, "$vCont;") || (packet[1] && strchr("cCsS", packet[1])));
}

static bool has_command_waiting(void)
{
    int waiting = 0;

    return ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

void gdb_relay_from_gdb(GdbRelay *relay)
{
    char bytes[4096] = {0};
    ssize_t count = read(relay->gdb, bytes, sizeof bytes - 1);
    gint64 now = g_get_monotonic_time();

    if (count <= 0) {
        close(relay->gdb);
        relay->gdb = -1;
        return;
    }
    if (!relay->is_running && resumes(bytes, (size_t)count)) {
        if (now - relay->stopped_at > MAX_STEP_MICROSECONDS || has_command_waiting())
            relay->running_since = now;
        relay->is_running = true;
        terminal_make_raw();
    }
    send(relay->stub, bytes, (size_t)count, MSG_NOSIGNAL);
}

void gdb_relay_from_stub(GdbRelay *relay)
{
    char bytes[4096];
    ssize_t count = read(relay->stub, bytes, sizeof bytes);

    if (relay->is_running && (count <= 0 || memchr(bytes, PACKET_START, (size_t)count))) {
        terminal_restore();
        relay->is_running = false;
        relay->stopped_at = g_get_monotonic_time();
    }
    if (count > 0) {
        send(relay->gdb, bytes, (size_t)count, MSG_NOSIGNAL);
        return;
    }
    /* gdb may still write, or it would fail to acknowledge QEMU's last packet, and report that in
     * place of the program's end. */
    shutdown(relay->gdb, SHUT_WR);
    close(relay->stub);
    relay->stub = -1;
}

gint64 gdb_relay_running_time(const GdbRelay *relay)
{
    return relay->is_running ? g_get_monotonic_time() - relay->running_since : 0;
}
