#include "machine/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/messages.h"

static char *folder;
static int folder_descriptor; /* children inherit it */
static GSList *volatile paths;

/* Safe in a signal handler. */
static void remove_workspace(void)
{
    for (const GSList *path = paths; path; path = path->next)
        unlink(path->data);
    rmdir(folder);
}

static void remove_workspace_and_die(int signal_number)
{
    remove_workspace();
    raise(signal_number);
}

static void create_workspace(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
    const struct sigaction removal = {.sa_handler = remove_workspace_and_die,
                                      .sa_flags = (int)SA_RESETHAND};

    folder = g_build_filename(g_get_tmp_dir(), "pcsamp-XXXXXX", NULL);
    if (!g_mkdtemp(folder) || (folder_descriptor = open(folder, O_RDONLY | O_DIRECTORY)) < 0)
        fail("cannot make a folder in %s: %s; set TMPDIR to another place", g_get_tmp_dir(),
             g_strerror(errno));
    atexit(remove_workspace);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction present;
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(endings[i], &removal, NULL);
    }
}

const char *workspace_path(const char *name)
{
    if (!folder)
        create_workspace();
    paths = g_slist_prepend(paths, g_strdup_printf("/proc/self/fd/%d/%s", folder_descriptor, name));
    return paths->data;
}

const char *workspace_write(const char *name, const void *bytes, gsize size)
{
    const char *path = workspace_path(name);
    g_autoptr(GError) error = NULL;

    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                  &error))
        fail("cannot write in %s: %s; make room there, or set TMPDIR", g_get_tmp_dir(),
             g_strerror(errno));
    return path;
}
