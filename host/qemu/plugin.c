#include "qemu/plugin.h"

#include <sys/wait.h>

#include "format/plugin.h"
#include "qemu/arguments.h"
#include "support/installed.h"

void plugin_add(Words *command, const char *arguments)
{
    g_autofree char *path = installed_path(PCSAMP_PLUGIN_FILE);
    g_autofree char *escaped = qemu_escape(path);

    words_add(command, "-plugin", NULL);
    words_add_printf(command, "file=%s,%s", escaped, arguments);
}

/* Returns its exit status. */
static int ask(Words *command, char **output)
{
    int status = 0;

    g_spawn_sync(NULL, (char **)command->pdata, NULL,
                 G_SPAWN_STDERR_TO_DEV_NULL | (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL), NULL, NULL,
                 output, NULL, &status, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The plugin also calls functions that are no part of QEMU's interface, and may change unannounced.
 */
static bool is_too_new(const char *qemu)
{
    g_autoptr(Words) command = words_new();
    g_autofree char *output = NULL;

    words_add(command, qemu, "-version", NULL);
    ask(command, &output);
    return output &&
           g_regex_match_simple("^QEMU emulator version (11\\.([2-9]|\\d\\d)|1[2-9]|[2-9]\\d)",
                                output, 0, 0);
}

static bool loads(const char *qemu, PluginSupport *support)
{
    g_autoptr(Words) command = words_new();

    /* A QEMU that took the plugin and went on would stop at the unknown device. */
    words_add(command, qemu, "-machine", "none", "-display", "none", "-device", "pcsamp-probe",
              NULL);
    plugin_add(command, "probe=on");

    int status = ask(command, NULL);
    support->steadies = status == PCSAMP_PROBE_STEADIES;
    return support->steadies || status == PCSAMP_PROBE_LOADED;
}

static PluginSupport probe(const char *qemu)
{
    g_autofree char *path = installed_path(PCSAMP_PLUGIN_FILE);
    PluginSupport support = {0};

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return (PluginSupport){
            .obstacle = "this installation lacks the plugin, lib/pcsampler/" PCSAMP_PLUGIN_FILE};
    g_unsetenv(PCSAMP_LATEST_INTERFACE);
    if (loads(qemu, &support))
        return support;
    if (is_too_new(qemu))
        return (PluginSupport){
            .obstacle = "this QEMU is newer than 11.1, the latest that the plugin knows"};
    g_setenv(PCSAMP_LATEST_INTERFACE, "1", TRUE);
    if (!loads(qemu, &support))
        support.obstacle =
            "this QEMU cannot load the plugin, which needs one from 7.2 to 11.1 that "
            "was built with plugins, as Debian's is and Fedora's is not";
    return support;
}

PluginSupport plugin_probe(const char *qemu)
{
    static PluginSupport support;
    static bool is_known;

    if (!is_known)
        support = probe(qemu);
    is_known = true;
    return support;
}
