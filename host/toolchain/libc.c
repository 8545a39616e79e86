#include "toolchain/libc.h"

#include "support/command.h"
#include "support/installed.h"
#include "toolchain/object.h"

char *libc_option;

const GOptionEntry libc_options[] = {
    {"libc", 0, 0, G_OPTION_ARG_STRING, &libc_option,
     "The C library (default: the lab's, if the program builds with it)", "sapc|standard"},
    G_OPTION_ENTRY_NULL,
};

Libc libc_named(const char *name)
{
    if (!g_str_equal(name, "sapc") && !g_str_equal(name, "standard"))
        fail_usage("--libc takes sapc or standard, not '%s'", name);
    return g_str_equal(name, "sapc") ? LIBC_SAPC : LIBC_STANDARD;
}

bool standard_libc_is_installed(void)
{
    g_autofree char *library = installed_path("standard/libsystem.a");

    return g_file_test(library, G_FILE_TEST_EXISTS);
}

static GHashTable *names_in_sapc_library(void)
{
    g_autofree char *path = installed_path("sapc/lib/libc.a");
    g_autoptr(GPtrArray) members = objects_read(path);
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < members->len; i++) {
        const Words *defined = ((const Object *)members->pdata[i])->defined;

        for (guint j = 0; j < defined->len; j++)
            g_hash_table_add(names, g_strdup(defined->pdata[j]));
    }
    return names;
}

static bool calls_sapc_library(const Object *object)
{
    static GHashTable *names;

    if (!names)
        names = names_in_sapc_library();
    for (guint i = 0; i < object->used->len; i++)
        if (g_hash_table_contains(names, object->used->pdata[i]) &&
            !words_contain(object->defined, object->used->pdata[i]))
            return true;
    return false;
}

/* NULL if it is in none of the -L folders. */
static char *find_library(const char *name, const Words *options)
{
    g_autofree char *file =
        name[0] == ':' ? g_strdup(name + 1) : g_strconcat("lib", name, ".a", NULL);

    for (guint i = 0; i < options->len; i++) {
        const char *option = options->pdata[i];

        if (!g_str_has_prefix(option, "-L"))
            continue;
        g_autofree char *path =
            g_build_filename(option[2] ? option + 2 : options->pdata[i + 1], file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static void add_file(ObjectKinds *kinds, const char *path)
{
    g_autoptr(GPtrArray) objects = objects_read(path);

    for (guint i = 0; i < objects->len; i++) {
        const Object *object = objects->pdata[i];

        if (!object->is_compiled)
            continue;
        char **first = words_contain(object->absolute, STANDARD_OBJECT_MARK) ? &kinds->standard
                       : calls_sapc_library(object)                          ? &kinds->sapc
                                                                             : &kinds->other;
        if (!*first)
            *first = g_strdup(path);
    }
}

ObjectKinds object_kinds_find(const Words *inputs, const Words *options)
{
    ObjectKinds kinds = {0};

    for (guint i = 0; i < inputs->len; i++) {
        const char *input = inputs->pdata[i];
        g_autofree char *path =
            g_str_has_prefix(input, "-l") ? find_library(input + 2, options) : g_strdup(input);

        if (path)
            add_file(&kinds, path);
    }
    return kinds;
}

void object_kinds_clear(ObjectKinds *kinds)
{
    g_free(kinds->standard);
    g_free(kinds->sapc);
    g_free(kinds->other);
}
