/* Sections, symbols and stabs line numbers of the lab's old a.out (OMAGIC) binaries. */
#include "program/formats.h"

typedef struct {
    guint32 magic, text_size, data_size, bss_size, symbols_size, entry;
    guint32 text_relocations_size, data_relocations_size;
} Header;

typedef struct {
    guint32 name;
    guint8 type, other;
    guint16 line;
    guint32 value;
} Entry;

enum {
    OMAGIC = 0407,
    LAB_TEXT_ADDRESS = 0x100100,

    TYPE_GLOBAL = 0x01,
    TYPE_ABSOLUTE = 0x02,
    TYPE_TEXT = 0x04,
    TYPE_BSS = 0x08,
    TYPE_WEAK_TEXT = 0x0f,
    STAB_LINE = 0x44,
    STAB_SOURCE_FILE = 0x64,
    STAB_INCLUDED_FILE = 0x84
};

/* Where the reading of the symbol table stands. */
typedef struct {
    Program *program;
    const char *folder, *file;
} Stabs;

bool is_aout(const guint8 *bytes, gsize size)
{
    return size >= 2 && (bytes[0] | bytes[1] << 8) == OMAGIC;
}

static void add_sections(Program *program, const Header *header, const guint8 *text)
{
    /* The entry may count the header in, or be unset. */
    bool is_lab = header->entry == 0 ||
                  header->entry - (LAB_TEXT_ADDRESS - sizeof *header) <= header->text_size;
    guint32 start = is_lab ? LAB_TEXT_ADDRESS : header->entry;
    guint32 data = start + header->text_size, bss = data + header->data_size;
    const Section sections[] = {
        {".text", start, header->text_size, start, text, .is_code = true},
        {".data", data, header->data_size, data, text + header->text_size, .is_writable = true},
        {".bss", bss, header->bss_size, bss, NULL, .is_writable = true},
    };

    g_array_append_vals(program->sections, sections, G_N_ELEMENTS(sections));
}

static void name_source_file(Stabs *stabs, const char *name, gsize length)
{
    g_autofree char *copy = g_strndup(name, strnlen(name, MIN(length, PATH_MAX)));
    g_autofree char *path = g_strconcat(*copy == '/' ? "" : stabs->folder, copy, NULL);

    if (*copy == '/' && g_str_has_suffix(copy, "/"))
        stabs->folder = g_string_chunk_insert_const(stabs->program->strings, copy);
    else
        stabs->file = *copy ? g_string_chunk_insert_const(stabs->program->strings, path) : NULL;
}

static void add_entry(Stabs *stabs, const Entry *entry, const char *name, gsize length)
{
    guint kind = entry->type == TYPE_WEAK_TEXT ? TYPE_TEXT : entry->type & ~(guint)TYPE_GLOBAL;

    if (entry->type == STAB_SOURCE_FILE || entry->type == STAB_INCLUDED_FILE) {
        name_source_file(stabs, name, length);
    } else if (entry->type == STAB_LINE) {
        StabLine line = {entry->value, entry->line, stabs->file};
        g_array_append_val(stabs->program->stab_lines, line);
    } else if (kind >= TYPE_ABSOLUTE && kind <= TYPE_BSS) {
        Symbol symbol = {.name = name,
                         .address = entry->value,
                         .is_code = kind == TYPE_TEXT,
                         .is_global = entry->type & TYPE_GLOBAL,
                         .is_label = true};
        add_symbol(stabs->program, symbol, length);
    }
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    const StabLine *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

bool read_aout(Program *program, GError **error)
{
    gsize size;
    const guint8 *bytes = g_bytes_get_data(program->contents, &size);
    Header header = {0};
    guint32 names_size = 0;

    memcpy(&header, bytes, MIN(size, sizeof header));

    guint64 table = sizeof header + header.text_size + header.data_size +
                    header.text_relocations_size + header.data_relocations_size;
    guint64 names = table + header.symbols_size;
    if (header.symbols_size && names + sizeof names_size <= size)
        memcpy(&names_size, bytes + names, sizeof names_size);
    if (names + names_size > size || (header.symbols_size && names_size == 0))
        return reject_program(program, error, "it is cut off (truncated); copy or build it again");

    add_sections(program, &header, bytes + sizeof header);
    program->is_underscored = true;

    Stabs stabs = {program, "", NULL};
    for (Entry entry; table + sizeof entry <= names; table += sizeof entry) {
        memcpy(&entry, bytes + table, sizeof entry);
        if (entry.name >= names_size)
            return reject_program(program, error, "its a.out symbol table is damaged");
        add_entry(&stabs, &entry, entry.name ? (const char *)bytes + names + entry.name : "",
                  names_size - entry.name);
    }
    g_array_sort(program->stab_lines, compare_lines);
    return true;
}
