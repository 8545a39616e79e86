#include "qemu/debugger.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/machine.h"
#include "qemu/qemu.h"
#include "qemu/symbol_file.h"
#include "support/installed.h"
#include "support/messages.h"
#include "support/workspace.h"

enum {
    LOOK_MILLISECONDS = 50
};

static char *find_gdb(void)
{
    const char *chosen = g_getenv("PCSAMP_GDB");
    char *path = g_find_program_in_path(chosen && *chosen ? chosen : "gdb-multiarch");

    if (!path && !(chosen && *chosen))
        path = g_find_program_in_path("gdb");
    if (!path)
        fail("gdb was not found; install the package gdb, or set PCSAMP_GDB to its path");
    return path;
}

static void add_first_stop(Words *gdb, const Image *image)
{
    static const char *const names[] = {"main", "kmain", "kernel_main", "_start"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (image_defines(image, names[i])) {
            words_add(gdb, "-ex", NULL);
            words_add_printf(gdb, "tbreak %s", names[i]);
            words_add(gdb, "-ex", "continue", NULL);
            return;
        }
    }
    if (image_is_sapc(image))
        words_add(gdb, "-ex", "tbreak *" G_STRINGIFY(PROGRAM_ENTRY), "-ex", "continue", NULL);
}

/* At a fault or an `int $3`, gdb shows the program's frame and not Tutor's. */
static void add_last_stop(Words *gdb)
{
    static const char script[] = "break *tutor_prompt\n"
                                 "commands\n"
                                 "silent\n"
                                 "echo The program has ended, and can still be examined.\\n\n"
                                 "up\n"
                                 "end\n";

    words_add(gdb, "-x", workspace_write("last-stop.gdb", script, strlen(script)), NULL);
}

static void add_symbols(Words *gdb, const Image *image)
{
    if (image->program)
        words_add(gdb, "-se", symbol_file_for_gdb(image->program), NULL);
    if (image->kind == IMAGE_LAB_PROGRAM) {
        g_autofree char *loader = installed_path("loader.elf");
        g_autofree char *quoted = g_shell_quote(loader);

        words_add(gdb, "-ex", NULL);
        words_add_printf(gdb, "with confirm off -- add-symbol-file %s", quoted);
    }
}

static Words *gdb_command(const Image *image, const char *socket_path)
{
    Words *gdb = words_new();
    g_autofree char *qemu_path = qemu_find(image_architecture(image));
    g_autofree char *qemu = g_path_get_basename(qemu_path);

    g_ptr_array_add(gdb, find_gdb());
    words_add(gdb, "-q", "-iex", "set debuginfod enabled off", "-iex", "set remotetimeout 30",
              NULL);
    add_symbols(gdb, image);
    if (strstr(qemu, "x86_64")) /* it shows 64-bit registers, whatever the program is */
        words_add(gdb, "-ex", "set architecture i386:x86-64", NULL);
    words_add(gdb, "-ex", NULL);
    words_add_printf(gdb, "target remote %s", socket_path);
    if (image->kind == IMAGE_LAB_PROGRAM || image_defines(image, "tutor_prompt"))
        add_last_stop(gdb);
    add_first_stop(gdb, image);
    return gdb;
}

static int listen_at(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 1) != 0)
        fail("cannot make a socket for gdb in %s: %s", g_get_tmp_dir(), g_strerror(errno));
    return listener;
}

Debugger debugger_start(const Image *image, char *const *commands, bool batch)
{
    const char *socket_path = workspace_path("gdb");
    struct pollfd caller = {listen_at(socket_path), POLLIN, 0};
    g_autoptr(Words) gdb = gdb_command(image, socket_path);

    for (; commands && *commands; commands++)
        words_add(gdb, "-ex", *commands, NULL);
    if (batch)
        words_add(gdb, "-batch", NULL);

    Debugger debugger = {.process = process_start(gdb, PROCESS_FOREGROUND)};
    while (poll(&caller, 1, LOOK_MILLISECONDS) <= 0)
        if (debugger_has_ended(&debugger))
            fail("gdb ended before it had connected to the machine");
    debugger.socket = accept(caller.fd, NULL, NULL);
    close(caller.fd);
    return debugger;
}

void debugger_hang_up(const Debugger *debugger)
{
    shutdown(debugger->socket, SHUT_WR);
}

bool debugger_has_ended(Debugger *debugger)
{
    if (debugger->process && waitpid(debugger->process, &debugger->status, WNOHANG) > 0)
        debugger->process = 0;
    return !debugger->process;
}

void debugger_end(Debugger *debugger)
{
    debugger_hang_up(debugger);
    if (!debugger_has_ended(debugger)) {
        kill(debugger->process, SIGTERM);
        process_wait(debugger->process);
    }
}
