#include "program/dwarf_entries.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    REFERENCES_MAX = 8 /* from an inlined copy to the declaration */
};

EntryTexts entry_texts_new(void)
{
    return (EntryTexts){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void entry_texts_clear(EntryTexts *texts)
{
    g_hash_table_unref(texts->paths);
    g_hash_table_unref(texts->names);
}

static const char *text_attribute(Dwarf_Die *die, guint name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *whole_path(EntryTexts *texts, Dwarf_Die *unit, const char *file)
{
    char *path = file ? g_hash_table_lookup(texts->paths, file) : NULL;

    if (file && !path) {
        const char *folder = text_attribute(unit, DW_AT_comp_dir);
        if (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder)))
            path = g_canonicalize_filename(file, g_path_is_absolute(file) ? NULL : folder);
        else
            path = g_strdup(file);
        g_hash_table_insert(texts->paths, (gpointer)file, path);
    }
    return path;
}

static SourceLine line_attributes(EntryTexts *texts, Dwarf_Die *die, guint file_name,
                                  guint line_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    Dwarf_Die unit;

    dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &line);
    /* After link-time optimisation, the attribute can lie in another unit than the entry. */
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &file) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (SourceLine){0};
    return (SourceLine){whole_path(texts, &unit, dwarf_filesrc(files, file, NULL, NULL)),
                        (guint)line};
}

SourceLine entry_call_site(EntryTexts *texts, Dwarf_Die *inlined)
{
    return line_attributes(texts, inlined, DW_AT_call_file, DW_AT_call_line);
}

SourceLine entry_definition(EntryTexts *texts, Dwarf_Die *function)
{
    return line_attributes(texts, function, DW_AT_decl_file, DW_AT_decl_line);
}

const char *entry_name(Dwarf_Die *function)
{
    static const guint names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *name = text_attribute(function, names[i]);
        if (name)
            return name;
    }
    return "[unnamed]";
}

Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute reference;

    for (int i = 0; i < REFERENCES_MAX && (dwarf_attr(&die, DW_AT_abstract_origin, &reference) ||
                                           dwarf_attr(&die, DW_AT_specification, &reference));
         i++)
        dwarf_formref_die(&reference, &die);
    return die;
}

static void append_scope(GString *name, Dwarf_Die *scope)
{
    int tag = dwarf_tag(scope);
    const char *own = dwarf_diename(scope);

    if (tag == DW_TAG_namespace)
        g_string_append_printf(name, "%s::", own ? own : "(anonymous namespace)");
    else if (tag != DW_TAG_class_type && tag != DW_TAG_structure_type && tag != DW_TAG_union_type)
        return;
    else if (own)
        g_string_append_printf(name, "%s::", own);
    else
        g_string_append_printf(name, "{unnamed type #%d}::", (int)dwarf_cuoffset(scope));
}

const char *entry_full_name(EntryTexts *texts, Dwarf_Die *function)
{
    Dwarf_Die declaration = declaration_of(*function), unit, *scopes = NULL;
    const char *own = entry_name(function);
    int language = dwarf_srclang(dwarf_diecu(&declaration, &unit, NULL, NULL));

    if (g_str_has_prefix(own, "_Z") || language == DW_LANG_C89 || language == DW_LANG_C99 ||
        language == DW_LANG_C11)
        return own;
    if (!g_hash_table_contains(texts->names, declaration.addr)) {
        GString *name = g_string_new(NULL);
        for (int i = dwarf_getscopes_die(&declaration, &scopes) - 1; i > 0; i--)
            append_scope(name, &scopes[i]);
        free(scopes);
        g_hash_table_insert(texts->names, declaration.addr,
                            g_string_free(g_string_append(name, own), FALSE));
    }
    return g_hash_table_lookup(texts->names, declaration.addr);
}
