/* A private folder for one command's scratch files. It goes when the command ends. */
#ifndef SUPPORT_WORKSPACE_H
#define SUPPORT_WORKSPACE_H

#include <glib.h>

/* The file's path, for this process and its children. Whatever TMPDIR is, the path is short enough
 * for a socket, and has no space or comma for QEMU to misread. */
const char *workspace_path(const char *name);
/* The folder itself, for any process of this user, for as long as ours lives. */
char *workspace_shared_folder(void);
/* Writes the file, and returns that path. Fails with the cause. */
const char *workspace_write(const char *name, const void *bytes, gsize size);

#endif
