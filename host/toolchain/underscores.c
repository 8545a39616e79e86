#include "toolchain/underscores.h"

#include <stdbool.h>

#include "support/workspace.h"
#include "toolchain/object.h"
#include "toolchain/toolchain.h"

typedef struct {
    GHashTable *known_to_c; /* names that compiled objects define or use */
    GHashTable *defined;    /* by any object */
} Names;

static void add_names(GHashTable *set, const Words *names)
{
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(set, names->pdata[i]);
}

/* The linker, the start-up code and the libraries have these, underscore and all. */
static bool is_system_name(const char *name)
{
    return g_regex_match_simple(
        "^_(start|startupc|end|edata|etext|ctype_|f?doprnt|doscan|exit|[A-Z].*|"
        "_[a-z]+[sdx][if][0-9]|_bss_start|_(init|fini)_array_.*)$",
        name, G_REGEX_RAW, 0);
}

static bool is_old_name(const char *name, const Names *names)
{
    const char *plain = name + 1;

    if (name[0] != '_' || !*plain || g_hash_table_contains(names->known_to_c, name))
        return false;
    if (g_hash_table_contains(names->defined, name)) {
        bool library_calls_it =
            g_regex_match_simple("^(main|irq[0-9]+inthandc)$", plain, G_REGEX_RAW, 0);

        return !g_hash_table_contains(names->defined, plain) &&
               (library_calls_it || g_hash_table_contains(names->known_to_c, plain));
    }
    return g_hash_table_contains(names->defined, plain) || !is_system_name(name);
}

static void rename_in(Words *objects, guint index, const Object *object, const Names *names)
{
    g_autoptr(Words) command = toolchain_command("objcopy");

    for (guint i = 0; i < object->used->len; i++) {
        const char *name = object->used->pdata[i];

        if (is_old_name(name, names))
            words_add_printf(command, "--redefine-sym=%s=%s", name, name + 1);
    }
    if (command->len == 1)
        return;

    g_autofree char *original = objects->pdata[index];
    g_autofree char *base = g_path_get_basename(original);
    g_autofree char *name = g_strdup_printf("%u_%.200s", index + 1, base);

    objects->pdata[index] = g_strdup(workspace_path(name));
    words_add(command, original, objects->pdata[index], NULL);
    process_run(command);
}

void underscores_remove(Words *objects)
{
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func(object_free);
    g_autoptr(GHashTable) known_to_c = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < objects->len; i++) {
        Object *object = object_read(objects->pdata[i]);

        g_ptr_array_add(contents, object);
        add_names(defined, object->defined);
        if (object->is_compiled)
            add_names(known_to_c, object->used);
    }
    for (guint i = 0; i < objects->len; i++)
        if (!((const Object *)contents->pdata[i])->is_compiled)
            rename_in(objects, i, contents->pdata[i], &(Names){known_to_c, defined});
}
