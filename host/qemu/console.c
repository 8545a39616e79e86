#include "qemu/console.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct pollfd console_poll_entry(const Console *console)
{
    if (console->pending_size > 0)
        return (struct pollfd){STDOUT_FILENO, POLLOUT, 0};
    return (struct pollfd){console->line, POLLIN, 0};
}

static void write_pending(Console *console)
{
    status_line_hide(&console->status);

    ssize_t written = write(STDOUT_FILENO, console->pending, console->pending_size);
    if (written < 0 && errno != EAGAIN && errno != EINTR)
        console->error = errno;
    if (written <= 0)
        return;
    status_line_follow_output(&console->status, console->pending, (size_t)written);
    console->is_in_mid_line = console->pending[written - 1] != '\n';
    console->pending_size -= (size_t)written;
    memmove(console->pending, console->pending + written, console->pending_size);
}

bool console_relay(Console *console)
{
    struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};

    if (console->error)
        return false;
    if (console->pending_size == 0) {
        ssize_t count = read(console->line, console->pending, sizeof console->pending);
        if (count <= 0)
            return false;
        console->pending_size = (size_t)count;
        console->has_output = true;
    }
    if (poll(&output, 1, 0) > 0)
        write_pending(console);
    return true;
}
