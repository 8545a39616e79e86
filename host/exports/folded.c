/* Folded stacks, for flamegraph.pl and its kin: "main;leaf 5" on each line. */
#include <inttypes.h>

#include "exports/call_paths.h"
#include "exports/export.h"

/* The format has no escapes. A semicolon would split the name, and a number after a space would be
 * taken for a second count. */
static char *safe_name(const Function *function)
{
    char *name = g_strdelimit(g_strdup(function->name), ";", ':');
    char *space = strrchr(name, ' ');

    if (space && strspn(space + 1, "0123456789.") == strlen(space + 1))
        *space = '_';
    return name;
}

static void write_folded(const Profile *profile, FILE *stream)
{
    g_autoptr(GPtrArray) paths = call_paths(profile);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < profile->functions->len; i++)
        g_ptr_array_add(names, safe_name(profile->functions->pdata[i]));

    for (guint i = 0; i < paths->len; i++) {
        const CallPath *path = paths->pdata[i];
        for (guint depth = 0; depth < path->depth; depth++) {
            fputs(names->pdata[path->functions[depth]->index], stream);
            fputc(depth + 1 < path->depth ? ';' : ' ', stream);
        }
        fprintf(stream, "%" PRIu64 "\n", path->count);
    }
}

REGISTER_EXPORT(.name = "folded", .suffix = ".folded", .write = write_folded)
