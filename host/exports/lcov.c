/* A tracefile of lines and functions, as geninfo(1) describes it, for genhtml and lcov. */
#include <inttypes.h>

#include "exports/export.h"
#include "profile/coverage.h"
#include "profile/edited_sources.h"
#include "support/messages.h"

/* The format has no escapes, and a comma ends a name. */
static void write_functions(GTree *functions, FILE *stream)
{
    guint hit = 0;

    for (GTreeNode *node = g_tree_node_first(functions); node; node = g_tree_node_next(node)) {
        const CoveredFunction *function = g_tree_node_value(node);
        g_autofree char *name = g_strdelimit(printable(g_tree_node_key(node)), ",", ';');

        fprintf(stream, "FN:%u,%s\nFNDA:%" PRIu64 ",%s\n", function->line, name,
                MAX(function->calls, function->ran), name);
        hit += function->ran;
    }
    fprintf(stream, "FNF:%d\nFNH:%u\n", g_tree_nnodes(functions), hit);
}

static void write_lines(GTree *lines, FILE *stream)
{
    guint hit = 0;

    for (GTreeNode *node = g_tree_node_first(lines); node; node = g_tree_node_next(node)) {
        guint64 count = *(guint64 *)g_tree_node_value(node);

        fprintf(stream, "DA:%u,%" PRIu64 "\n", GPOINTER_TO_UINT(g_tree_node_key(node)), count);
        hit += count > 0;
    }
    fprintf(stream, "LF:%d\nLH:%u\n", g_tree_nnodes(lines), hit);
}

/* One that ran, or NULL. */
static const Function *function_of_several_programs(const Profile *profile)
{
    for (guint i = 0; i < profile->locations->len; i++) {
        const Location *location = profile->locations->pdata[i];

        if (location->in_unknown_program && !location_function(location)->is_user_code)
            return location_function(location);
    }
    return NULL;
}

static void warn_of_gaps(const Profile *profile, const Coverage *coverage)
{
    g_autoptr(GHashTable) edited = edited_sources(profile);
    g_autofree char *of_edits = edited_sources_warning(profile, edited);
    GTreeNode *missing = g_tree_node_first(coverage->missing);
    const Function *shared = function_of_several_programs(profile);
    const OutsideAccount *run = &profile->account.outside;

    if ((run->part && *run->part && !run->is_from_reset) || run->is_of_one_function ||
        run->was_stopped || *profile->filters)
        warn("only a part of the run is counted, so what ran outside it shows as never run");
    for (guint i = 0; i < profile->modules->len; i++) {
        const Module *module = profile->modules->pdata[i];
        if (!module->has_lines)
            warn("%s has no lines, so it is left out; build it with -g", module->name);
    }
    if (shared)
        warn("code that several programs hold shows as never run, such as %s", shared->name);
    if (missing)
        warn("sources that cannot be read are left out, since genhtml would stop at them: %d, such "
             "as %s",
             g_tree_nnodes(coverage->missing), (const char *)g_tree_node_key(missing));
    if (of_edits)
        warn("%s", of_edits);
}

static void write_lcov(const Profile *profile, FILE *stream)
{
    if (!profile->instructions)
        fail("samples cannot tell which code never ran; record with --exact");

    g_auto(Coverage) coverage = coverage_of(profile);
    warn_of_gaps(profile, &coverage);
    if (g_tree_nnodes(coverage.files) == 0)
        fail("no source file is left; coverage needs debug information, and the sources");
    for (GTreeNode *node = g_tree_node_first(coverage.files); node; node = g_tree_node_next(node)) {
        const CoveredFile *file = g_tree_node_value(node);
        const char *path = g_tree_node_key(node);

        if (strpbrk(path, "\r\n"))
            fail("lcov's format cannot hold a path with a line break; rename %s", path);
        fprintf(stream, "TN:\nSF:%s\n", path);
        write_functions(file->functions, stream);
        write_lines(file->lines, stream);
        fputs("end_of_record\n", stream);
    }
}

REGISTER_EXPORT(.name = "lcov", .suffix = ".info", .needs_whole_programs = true,
                .write = write_lcov)
