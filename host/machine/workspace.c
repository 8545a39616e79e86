#include "machine/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "machine/signals.h"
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

static void create_workspace(void)
{
    folder = g_build_filename(g_get_tmp_dir(), "pcsamp-XXXXXX", NULL);
    if (!g_mkdtemp(folder) || (folder_descriptor = open(folder, O_RDONLY | O_DIRECTORY)) < 0)
        fail("cannot make a folder in %s: %s; set TMPDIR to another place", g_get_tmp_dir(),
             g_strerror(errno));
    signals_clean_up_with(remove_workspace);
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
