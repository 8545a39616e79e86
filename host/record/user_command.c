#include "record/user_command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "qemu/options.h"
#include "qemu/outcome.h"
#include "support/files.h"
#include "support/messages.h"
#include "support/signals.h"
#include "support/workspace.h"

/* Names the folder that holds the stand-ins and these two files. */
#define FOLDER_VARIABLE "PCSAMP_WITH"
#define REQUEST_FILE    "request" /* a list of strings: our working folder, then our words */
#define RESULT_FILE     "result"  /* a Recording; the stand-in has it locked while it runs */

enum {
    POLL_MILLISECONDS = 20
};

static int result_file = -1;

static int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? EXIT_SIGNALLED + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

static void put_stand_ins_on_path(void)
{
    static const char *const names[] = {"qemu-system-i386", "qemu-system-x86_64", "qemu",
                                        "qemu-kvm"};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = workspace_shared_folder();
    g_autofree char *path = g_strjoin(":", folder, g_getenv("PATH"), NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *real = g_find_program_in_path(names[i]);

        if (real && symlink(self, workspace_path(names[i])) != 0)
            fail("cannot make a link in %s: %s; set TMPDIR to another place", g_get_tmp_dir(),
                 g_strerror(errno));
    }
    g_setenv(FOLDER_VARIABLE, folder, TRUE);
    g_setenv("PATH", path, TRUE);
}

static void write_request(char *const *words)
{
    g_autoptr(Words) strings = words_new();

    g_ptr_array_add(strings, g_get_current_dir());
    for (; *words; words++)
        words_add(strings, *words, NULL);

    g_autoptr(GVariant) request =
        g_variant_new_bytestring_array((const char *const *)strings->pdata, -1);
    workspace_write(REQUEST_FILE, g_variant_get_data(request), g_variant_get_size(request));
}

/* 0 unless a stand-in is at work. */
static pid_t stand_in_process(void)
{
    struct flock lock = {.l_type = F_WRLCK};

    if (result_file < 0)
        result_file = open(workspace_path(RESULT_FILE), O_RDWR | O_CLOEXEC);
    return fcntl(result_file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

/* The stand-in may outlive the command, which Ctrl-C ends at once. Returns the command's status. */
static int wait_for_both(GPid command, const HeldSignals *signals)
{
    struct pollfd news = {signals->descriptor, POLLIN, 0};
    int status = 0;

    for (;;) {
        if (command && waitpid(command, &status, WNOHANG) == command)
            command = 0;

        pid_t stand_in = stand_in_process();
        if (!command && !stand_in)
            return exit_status_of(status);
        if (poll(&news, 1, POLL_MILLISECONDS) > 0) {
            int received = signals_take(signals);

            if (stand_in)
                kill(stand_in, received);
            if (command)
                kill(command, received);
        }
    }
}

Recording user_command_run(const char *command, char *const *words)
{
    g_autoptr(Words) shell = words_new();
    Recording recording;

    write_request(words);
    put_stand_ins_on_path();
    words_add(shell, "/bin/sh", "-c", command, NULL);

    HeldSignals signals = signals_hold();
    int status = wait_for_both(process_start(shell, PROCESS_FOREGROUND), &signals);

    signals_release(&signals);
    if (result_file < 0 && status != 0)
        fail("the command ended with status %d before it had started QEMU", status);
    if (result_file < 0)
        fail("the command started no QEMU that could be recorded; it must call qemu-system-i386 or "
             "qemu-system-x86_64 by that name, with no folder before it, and leave PATH as it is");
    if (pread(result_file, &recording, sizeof recording, 0) != sizeof recording)
        return (Recording){.status = EXIT_FAILURE}; /* the stand-in has said why */
    if (recording.status != EXIT_TIMEOUT && *recording.capture)
        recording.status = status;
    return recording;
}

/* Such as the `-help` by which a makefile learns what QEMU can do. */
static bool is_question(char *const *arguments)
{
    for (; *arguments; arguments++)
        if (g_regex_match_simple("^--?(h|help|version)$|^(.*,)?(help|\\?)$", *arguments, 0, 0) &&
            !g_str_equal(arguments[-1], "-append"))
            return true;
    return false;
}

static char *find_real_qemu(const char *name, const char *stand_ins)
{
    g_autoptr(GString) path = g_string_new(g_getenv("PATH"));
    g_autofree char *entry = g_strconcat(stand_ins, ":", NULL);

    g_string_replace(path, entry, "", 0);
    g_setenv("PATH", path->str, TRUE);

    char *qemu = g_find_program_in_path(name);
    if (!qemu)
        fail("%s is no longer on the command's PATH", name);
    return qemu;
}

/* False if another stand-in has been here. */
static bool claim_result_file(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, RESULT_FILE, NULL);

    result_file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (result_file < 0) {
        warn("the command starts QEMU more than once; only its first run is recorded");
        return false;
    }
    return fcntl(result_file, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0;
}

/* Goes to the folder in which the words were typed. */
static Words *read_request(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, REQUEST_FILE, NULL);
    gsize size;
    g_autofree char *bytes = file_read(path, &size);

    g_autoptr(GVariant) request =
        g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING_ARRAY, bytes, size, FALSE, NULL, NULL);
    g_autofree const char **strings = g_variant_get_bytestring_array(request, NULL);
    Words *words = words_new();

    if (chdir(strings[0]) != 0)
        fail("cannot return to %s: %s", strings[0], g_strerror(errno));
    words_add(words, "pcsamp", NULL);
    for (const char **word = strings + 1; *word; word++)
        words_add(words, *word, NULL);
    return words;
}

void user_command_stand_in_for_qemu(int *argc, char ***argv)
{
    g_autofree char *folder = g_strdup(g_getenv(FOLDER_VARIABLE));
    g_autofree char *name = g_path_get_basename(*argc > 0 ? **argv : "");

    if (!folder || !g_str_has_prefix(name, "qemu"))
        return;
    machine_options.user_qemu = find_real_qemu(name, folder);
    if (is_question(*argv + 1) || !claim_result_file(folder)) {
        execv(machine_options.user_qemu, *argv);
        fail("cannot run %s: %s", machine_options.user_qemu, g_strerror(errno));
    }
    machine_options.user_folder = g_get_current_dir();

    Words *words = read_request(folder);
    if (!words_contain(words, "--"))
        words_add(words, "--", NULL);
    for (char **argument = *argv + 1; *argument; argument++)
        words_add(words, *argument, NULL);
    if (words_contain(words, "-daemonize"))
        fail("a QEMU that is told to -daemonize cannot be recorded; leave that option out");
    *argc = (int)words->len;
    *argv = (char **)g_ptr_array_free(words, FALSE);
}

int user_command_hand_back(const Recording *recording)
{
    if (pwrite(result_file, recording, sizeof *recording, 0) != sizeof *recording)
        fail("cannot write in %s: %s", g_get_tmp_dir(), g_strerror(errno));
    return exit_status_of(recording->qemu_status);
}
