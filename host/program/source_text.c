#include "program/source_text.h"

#include <sys/stat.h>

#include "support/messages.h"

enum {
    SOURCE_SIZE_MAX = 32 << 20,
    TAB_WIDTH = 8
};

static char *clean_line(char *line)
{
    g_autoptr(GString) expanded = g_string_new(NULL);

    for (const char *next = g_strchomp(line); *next; next++) {
        do
            g_string_append_c(expanded, *next == '\t' ? ' ' : *next);
        while (*next == '\t' && expanded->len % TAB_WIDTH);
    }
    return printable(expanded->str);
}

/* NULL if it cannot be read. A path from a capture could name a device or a pipe. */
static GPtrArray *read_lines(const char *path)
{
    g_autofree char *contents = NULL;
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > SOURCE_SIZE_MAX || !g_file_get_contents(path, &contents, NULL, NULL))
        return NULL;

    GPtrArray *lines = g_ptr_array_new();
    for (char *rest = contents; rest;)
        g_ptr_array_add(lines, clean_line(strsep(&rest, "\n")));
    return lines;
}

/* Tries ever shorter ends of the path in the program's folder. */
static GPtrArray *read_moved_lines(const char *program_path, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(program_path);
    GPtrArray *lines = NULL;

    for (const char *end = file; end && *end && !lines; end = strchr(end + 1, '/')) {
        g_autofree char *path = g_build_filename(folder, end, NULL);
        lines = read_lines(path);
    }
    return lines;
}

const char *source_text(const char *program_path, const char *file, guint line)
{
    static GHashTable *files;
    GPtrArray *lines;

    if (!file)
        return NULL;
    if (!files)
        files = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_lookup_extended(files, file, NULL, (gpointer *)&lines)) {
        lines = read_lines(file);
        if (!lines && program_path)
            lines = read_moved_lines(program_path, file);
        g_hash_table_insert(files, g_strdup(file), lines);
    }
    return lines && line >= 1 && line <= lines->len ? lines->pdata[line - 1] : NULL;
}
