/* Folded stacks, for flamegraph.pl and its kin: "main;leaf 5" on each line. */
#include <inttypes.h>

#include "exports/export.h"
#include "profile/call_tree.h"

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

/* `path` holds the names above the parent's children. */
static void write_branches(const CallNode *parent, char *const *names, GString *path, FILE *stream)
{
    g_autoptr(GPtrArray) children = call_node_children(parent);
    gsize length = path->len;

    for (guint i = 0; i < children->len; i++) {
        const CallNode *node = children->pdata[i];

        g_string_append(path, names[node->function->index]);
        if (node->self)
            fprintf(stream, "%s %" PRIu64 "\n", path->str, node->self);
        write_branches(node, names, g_string_append_c(path, ';'), stream);
        g_string_truncate(path, length);
    }
}

static void write_folded(const Profile *profile, FILE *stream)
{
    g_autoptr(CallTree) tree = call_tree_new(profile);
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < profile->functions->len; i++)
        g_ptr_array_add(names, safe_name(profile->functions->pdata[i]));
    write_branches(call_tree_root(tree), (char *const *)names->pdata, path, stream);
}

REGISTER_EXPORT(.name = "folded", .suffix = ".folded", .functions_only = true,
                .write = write_folded)
