#include "toolchain/underscores.h"

#include <libelf.h>
#include <stdbool.h>

#include "support/workspace.h"
#include "toolchain/toolchain.h"

typedef struct {
    GHashTable *known_to_c; /* names that compiled objects define or use */
    GHashTable *defined;    /* by any object */
} Names;

typedef struct {
    Words *used, *defined; /* global names; the used include the defined */
    bool is_compiled;      /* compilers sign their work, in .comment */
} Object;

static void read_symbols(Object *object, Elf *elf, Elf_Scn *section, const Elf32_Shdr *header)
{
    const Elf_Data *data = elf_getdata(section, NULL);

    for (size_t i = header->sh_info; data && i < data->d_size / sizeof(Elf32_Sym); i++) {
        const Elf32_Sym *symbol = (const Elf32_Sym *)data->d_buf + i;
        const char *name = elf_strptr(elf, header->sh_link, symbol->st_name);

        words_add(object->used, name, NULL);
        if (symbol->st_shndx != SHN_UNDEF)
            words_add(object->defined, name, NULL);
    }
}

/* Anything but an object has no names: the linker will say what is wrong with it. */
static Object read_object(const char *path)
{
    Object object = {words_new(), words_new(), false};
    g_autofree char *bytes = NULL;
    gsize size;

    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return object;
    elf_version(EV_CURRENT);

    Elf *elf = elf_memory(bytes, size);
    const Elf32_Ehdr *file = elf32_getehdr(elf);
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);

        if (header && header->sh_type == SHT_SYMTAB)
            read_symbols(&object, elf, section, header);
        else if (header &&
                 g_strcmp0(elf_strptr(elf, file->e_shstrndx, header->sh_name), ".comment") == 0)
            object.is_compiled = true;
    }
    elf_end(elf);
    return object;
}

static void clear_object(void *object)
{
    g_ptr_array_unref(((Object *)object)->used);
    g_ptr_array_unref(((Object *)object)->defined);
}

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
    g_autoptr(GArray) contents = g_array_new(FALSE, FALSE, sizeof(Object));
    g_autoptr(GHashTable) known_to_c = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);

    g_array_set_clear_func(contents, clear_object);
    for (guint i = 0; i < objects->len; i++) {
        Object object = read_object(objects->pdata[i]);

        g_array_append_val(contents, object);
        add_names(defined, object.defined);
        if (object.is_compiled)
            add_names(known_to_c, object.used);
    }
    for (guint i = 0; i < objects->len; i++)
        if (!g_array_index(contents, Object, i).is_compiled)
            rename_in(objects, i, &g_array_index(contents, Object, i),
                      &(Names){known_to_c, defined});
}
