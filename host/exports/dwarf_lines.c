#include "exports/dwarf_lines.h"

#include <dwarf.h>

#include "support/messages.h"
#include "support/string_table.h"

enum {
    DWARF_VERSION = 3,
    ABBREV_UNIT = 1,
    ABBREV_FUNCTION
};

/* clang-format off */
static const guint8 abbreviations[] = {
    ABBREV_UNIT, DW_TAG_compile_unit, DW_CHILDREN_yes,
        DW_AT_name, DW_FORM_string, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr,
        DW_AT_stmt_list, DW_FORM_data4, 0, 0,
    ABBREV_FUNCTION, DW_TAG_subprogram, DW_CHILDREN_no,
        DW_AT_name, DW_FORM_string, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, 0, 0,
    0,
};

static const guint8 line_parameters[] = {
    1, TRUE,                   /* the least length of an instruction; rows are statements */
    0, 1,                      /* the base and range of special opcodes, which we do not use */
    10, 0, 1, 1, 1, 1, 0, 0, 0, 1, /* the first of those; the operands of the nine before it */
    0,                         /* no directories */
};
/* clang-format on */

static void put_number(GString *bytes, guint32 number, guint size)
{
    for (guint i = 0; i < size; i++)
        g_string_append_c(bytes, (char)(number >> 8 * i));
}

/* LEB128. A number that is not negative reads the same as signed and as unsigned. */
static void put_leb128(GString *bytes, gint64 number)
{
    for (; number < -64 || number >= 64; number >>= 7)
        g_string_append_c(bytes, (char)(number | 0x80));
    g_string_append_c(bytes, (char)(number & 0x7f));
}

static void put_opcode(GString *bytes, guint opcode, gint64 operand)
{
    put_number(bytes, opcode, 1);
    put_leb128(bytes, operand);
}

/* Appends the part, after its length, and frees it. */
static void put_with_length(GString *bytes, GString *part)
{
    put_number(bytes, (guint32)part->len, 4);
    g_string_append_len(bytes, part->str, (gssize)part->len);
    g_string_free(part, TRUE);
}

typedef struct {
    GString *program;
    GString *file_table;
    GHashTable *files; /* name to number */
} LineUnit;

static guint file_number(LineUnit *unit, const char *file)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(unit->files, file));

    if (!number) {
        g_autofree char *name = printable(*file ? file : "[unnamed]");
        number = g_hash_table_size(unit->files) + 1;
        g_hash_table_insert(unit->files, (char *)file, GUINT_TO_POINTER(number));
        string_table_add(unit->file_table, name);
        put_number(unit->file_table, 0, 3); /* no directory, time or length */
    }
    return number;
}

static void put_sequence(LineUnit *unit, const GeneratedSymbol *symbol)
{
    GString *program = unit->program;
    guint32 offset = 0, number = 1;

    put_opcode(program, 0, 5);
    put_number(program, DW_LNE_set_address, 1);
    put_number(program, symbol->start, 4);
    for (guint i = 0; i < symbol->lines->len; i++) {
        const GeneratedLine *line = &g_array_index(symbol->lines, GeneratedLine, i);

        put_opcode(program, DW_LNS_advance_pc, line->offset - offset);
        put_opcode(program, DW_LNS_advance_line, (gint64)line->line - number);
        put_opcode(program, DW_LNS_set_file, file_number(unit, line->file));
        put_number(program, DW_LNS_copy, 1);
        offset = line->offset;
        number = line->line;
    }
    put_opcode(program, DW_LNS_advance_pc, symbol->size - offset);
    put_opcode(program, 0, 1);
    put_number(program, DW_LNE_end_sequence, 1);
}

static void put_line_unit(GString *section, const LineUnit *unit)
{
    GString *header = g_string_new_len((const char *)line_parameters, sizeof line_parameters);
    GString *whole = g_string_new(NULL);

    g_string_append_len(header, unit->file_table->str, (gssize)unit->file_table->len + 1);
    put_number(whole, DWARF_VERSION, 2);
    put_with_length(whole, header);
    g_string_append_len(whole, unit->program->str, (gssize)unit->program->len);
    put_with_length(section, whole);
}

static void put_entry(GString *unit, guint abbreviation, const char *name,
                      const GeneratedSymbol *first, const GeneratedSymbol *last)
{
    put_number(unit, abbreviation, 1);
    string_table_add(unit, name);
    put_number(unit, first->start, 4);
    put_number(unit, (guint32)MIN((guint64)last->start + last->size, G_MAXUINT32), 4);
}

static void put_info_unit(const DebugSections *sections, const char *name,
                          const GeneratedSymbol *symbols, guint count)
{
    GString *unit = g_string_new(NULL);

    put_number(unit, DWARF_VERSION, 2);
    put_number(unit, 0, 4); /* all units share the abbreviations */
    put_number(unit, 4, 1); /* the size of an address */
    put_entry(unit, ABBREV_UNIT, name, symbols, &symbols[count - 1]);
    put_number(unit, (guint32)sections->line->len, 4);
    for (guint i = 0; i < count; i++)
        put_entry(unit, ABBREV_FUNCTION, symbols[i].name, &symbols[i], &symbols[i]);
    put_number(unit, 0, 1);
    put_with_length(sections->info, unit);
}

void dwarf_add_unit(const DebugSections *sections, const GeneratedSymbol *symbols, guint count)
{
    g_autoptr(GString) program = g_string_new(NULL);
    g_autoptr(GString) file_table = g_string_new(NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    LineUnit unit = {program, file_table, files};

    for (guint i = 0; i < count; i++) {
        if (symbols[i].lines->len)
            put_sequence(&unit, &symbols[i]);
    }
    if (!program->len)
        return;
    if (!sections->abbrev->len)
        g_string_append_len(sections->abbrev, (const char *)abbreviations, sizeof abbreviations);
    /* The unit is named after its first file. */
    put_info_unit(sections, file_table->str, symbols, count);
    put_line_unit(sections->line, &unit);
}
