/* pcsamp env: the variables that course makefiles and handouts expect. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/installed.h"
#include "support/messages.h"

static const struct {
    const char *name;
    const char *folder; /* under $SAPC_TOOLS */
} variables[] = {
    {"SAPC_TOOLS", ""},    {"SAPC_GNUBIN", "/bin"}, {"SAPC_SRC", "/src"},
    {"pcinc", "/include"}, {"pcex", "/examples"},   {"pclibsrc", "/src"},
};

static gboolean for_csh;

static const GOptionEntry options[] = {
    {"csh", 0, 0, G_OPTION_ARG_NONE, &for_csh, "Write for csh and tcsh", NULL},
    G_OPTION_ENTRY_NULL,
};

/* Whether a makefile can use the path without quotes, as course makefiles do. */
static bool is_plain(const char *path)
{
    for (; *path; path++)
        if (!g_ascii_isalnum(*path) && !strchr("/._-+@", *path) && (unsigned char)*path < 0x80)
            return false;
    return true;
}

/* The tools' folder, or a link to it from the user's cache if only that has a plain path. */
static char *tools_path(void)
{
    g_autofree char *tools = installed_path("sapc");

    if (!g_file_test(tools, G_FILE_TEST_IS_DIR))
        fail("%s is missing; install pcsampler again", tools);
    if (is_plain(tools))
        return g_steal_pointer(&tools);

    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "pcsampler", NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, tools, -1);
    g_autofree char *link = g_strdup_printf("%s/sapc-%.12s", folder, digest);

    if (is_plain(link) && g_mkdir_with_parents(folder, 0700) == 0 &&
        (symlink(tools, link) == 0 || errno == EEXIST))
        return g_steal_pointer(&link);
    warn("course makefiles cannot use a path like %s; set XDG_CACHE_HOME to a writable folder "
         "whose path has no spaces or punctuation, and a link will be made there",
         tools);
    return g_steal_pointer(&tools);
}

static void export(const char *name, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);

    printf(for_csh ? "setenv %s %s;\n" : "export %s=%s;\n", name, quoted);
}

/* Adds an item to a list in the environment, unless it is there. */
static void export_with(const char *name, const char *separator, const char *item, bool in_front)
{
    const char *list = g_getenv(name) ? g_getenv(name) : "";
    const char *gap = *list ? separator : "";
    g_auto(GStrv) items = g_strsplit(list, separator, -1);
    g_autofree char *longer =
        in_front ? g_strconcat(item, gap, list, NULL) : g_strconcat(list, gap, item, NULL);

    export(name, g_strv_contains((const char *const *)items, item) ? list : longer);
}

static int run_env(int argc, char **argv)
{
    command_parse(&argc, &argv, (const GOptionEntry *const[]){options, NULL});
    if (argc > 1)
        fail_usage("env takes no operands");

    g_autofree char *tools = tools_path();

    for (size_t index = 0; index < G_N_ELEMENTS(variables); index++) {
        g_autofree char *path = g_strconcat(tools, variables[index].folder, NULL);
        export(variables[index].name, path);
    }
    if (is_plain(tools)) {
        g_autofree char *bin = g_strconcat(tools, "/bin", NULL);
        /* Many makefiles set SAPC_TOOLS to a path on the lab's server. This outranks them. */
        g_autofree char *assignment = g_strconcat("SAPC_TOOLS=", tools, NULL);

        export_with("PATH", ":", bin, true);
        export_with("MAKEFLAGS", " ", assignment, false);
    }
    if (isatty(STDOUT_FILENO))
        note("to set these in this shell, run: eval \"$(pcsamp env)\"");
    return 0;
}

REGISTER_COMMAND(.name = "env", .operands = "",
                 .summary = "Print the shell variables that SAPC course makefiles need",
                 .example = "eval \"$(pcsamp env)\"", .run = run_env)
