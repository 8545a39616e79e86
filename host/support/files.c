#include "support/files.h"

#include <stdlib.h>

#include "support/messages.h"

char *path_stem(const char *path)
{
    char *name = g_path_get_basename(path);
    char *suffix = strrchr(name, '.');

    if (suffix && suffix != name)
        *suffix = '\0';
    return name;
}

char *path_in_real_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real_folder = realpath(folder, NULL);

    return g_canonicalize_filename(name, real_folder);
}

gint64 time_of_change(const struct stat *status)
{
    return status->st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status->st_mtim.tv_nsec;
}

GBytes *file_map(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;

    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

char *file_read(const char *path, gsize *size)
{
    g_autoptr(GError) error = NULL;
    char *contents;

    if (!g_file_get_contents(path, &contents, size, &error))
        fail("%s", error->message);
    return contents;
}
