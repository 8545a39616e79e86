#include "qemu/debugger.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/machine.h"
#include "qemu/options.h"
#include "qemu/symbol_file.h"
#include "support/installed.h"
#include "support/messages.h"
#include "support/workspace.h"

enum {
    POLL_MILLISECONDS = 50,
    /* Commands that were typed ahead are gdb's, unless the program runs for this long. */
    TYPE_AHEAD_MICROSECONDS = 300000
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
    static const char *const names[] = {"main", "kmain", "kernel_main"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (image_defines(image, names[i])) {
            words_add(gdb, "-ex", NULL);
            words_add_printf(gdb, "tbreak %s", names[i]);
            words_add(gdb, "-ex", "continue", NULL);
            return;
        }
    }
    /* By its address: gdb takes it for data if its section is not flagged as code. */
    if (image_defines(image, "_start"))
        words_add(gdb, "-ex", "tbreak *&_start", "-ex", "continue", NULL);
    else if (image_is_sapc(image))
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
    if (image->program) {
        /* A binary from the lab names its sources by their paths there. */
        g_autofree char *folder = g_path_get_dirname(image->program->path);

        words_add(gdb, "-se", symbol_file_for_gdb(image->program), "-d", folder, NULL);
    }
    g_autofree char *ours = installed_path("sources"), *newlib = installed_path("newlib/src");
    words_add(gdb, "-d", ours, image_is_standard(image) ? "-d" : NULL, newlib, NULL);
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
    /* gdb reads a function's code to place a breakpoint, so the loader must have put it there. */
    if (image->kind == IMAGE_LAB_PROGRAM)
        words_add(gdb, "-ex", "pipe advance *tutor_go | cat >/dev/null", NULL);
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

/* The user's terminal, if a file or a pipe has taken its place on standard input; otherwise -1. */
static int open_displaced_terminal(void)
{
    struct stat input;

    if (fstat(STDIN_FILENO, &input) != 0 || S_ISCHR(input.st_mode) ||
        tcgetpgrp(STDOUT_FILENO) != getpgrp())
        return -1;
    return open("/dev/tty", O_RDWR | O_CLOEXEC);
}

static GPid start_with_input(const Words *gdb, int input)
{
    int own_input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

    dup2(input, STDIN_FILENO);
    close(input);

    GPid process = process_start(gdb, PROCESS_FOREGROUND);
    dup2(own_input, STDIN_FILENO);
    close(own_input);
    return process;
}

static void connect_relay(Debugger *debugger, int listener)
{
    struct pollfd caller = {listener, POLLIN, 0};
    int ends[2];

    while (poll(&caller, 1, POLL_MILLISECONDS) <= 0)
        if (debugger_has_ended(debugger))
            fail("gdb ended before it had connected to the machine");
    debugger->relay.gdb = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    close(listener);
    if (debugger->relay.gdb < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        fail("cannot make a socket for gdb: %s", g_strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    debugger->relay.stub = ends[0];
    debugger->qemu_socket = ends[1];
}

Debugger debugger_start(const Image *image, char *const *commands, bool batch)
{
    const char *socket_path = workspace_path("gdb");
    int listener = listen_at(socket_path), terminal = batch ? -1 : open_displaced_terminal();
    g_autoptr(Words) gdb = gdb_command(image, socket_path);

    for (; commands && *commands; commands++)
        words_add(gdb, "-ex", *commands, NULL);
    if (batch)
        words_add(gdb, "-batch", NULL);

    Debugger debugger = {
        .process =
            terminal < 0 ? process_start(gdb, PROCESS_FOREGROUND) : start_with_input(gdb, terminal),
        .has_prompt = !batch && (isatty(STDIN_FILENO) || terminal >= 0),
        .shares_input = isatty(STDIN_FILENO) || (!batch && terminal < 0),
    };
    connect_relay(&debugger, listener);
    return debugger;
}

bool debugger_yields_input(const Debugger *debugger, bool program_wants_key)
{
    if (!debugger->shares_input)
        return true;
    if (program_wants_key)
        return debugger->relay.is_running;
    return isatty(STDIN_FILENO) &&
           gdb_relay_running_time(&debugger->relay) > TYPE_AHEAD_MICROSECONDS;
}

bool debugger_has_ended(Debugger *debugger)
{
    if (debugger->process && waitpid(debugger->process, &debugger->status, WNOHANG) > 0)
        debugger->process = 0;
    return !debugger->process;
}

/* Asked to quit in the middle of a command, gdb prints a traceback of its Python. Only at its
 * prompt has it a terminal to put in order. */
void debugger_end(Debugger *debugger)
{
    bool may_be_at_prompt = debugger->has_prompt && !debugger->relay.is_running;

    if (debugger_has_ended(debugger))
        return;
    kill(debugger->process, may_be_at_prompt ? SIGTERM : SIGKILL);
    shutdown(debugger->relay.gdb, SHUT_WR);
    process_wait(debugger->process);
}
