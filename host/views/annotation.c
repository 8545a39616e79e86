#include "views/annotation.h"

#include <math.h>

#include "codemap/method.h"
#include "profile/functions.h"
#include "profile/load.h"
#include "profile/statistics.h"
#include "program/disassemble.h"
#include "program/source_text.h"
#include "support/messages.h"

enum {
    SOURCE_WIDTH = 44
};

typedef struct {
    const Instruction *instruction;
    SourceLine position;
    guint64 self, in_calls;
} Row;

typedef struct {
    guint64 self;
    bool shown;
} LineShare;

static SourceLine position_at(const CodeCounts *counts, const Code *code, guint32 address)
{
    if (code->method) {
        const MethodLine *line = method_line_at(code->method, address);
        return line ? (SourceLine){line->file, line->line} : (SourceLine){0};
    }

    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(SourceFrame));
    program_source_frames(code->module->program, section_symbol_at(code->section, code->address),
                          address, frames);
    return g_array_index(frames, SourceFrame,
                         counts->profile->options->no_inline ? frames->len - 1 : 0)
        .position;
}

/* Time spent idle belongs to the hlt, not to the instruction after it. */
static guint32 charged_address(const Location *location)
{
    return location->file_address - location->idle;
}

static GArray *instructions_of(const Code *code, const GPtrArray *locations)
{
    if (code->bytes)
        return disassemble(code->bytes, code->size, code->address, 32);

    GArray *stand_ins = g_array_new(FALSE, FALSE, sizeof(Instruction));
    for (guint i = 0; i < locations->len; i++) {
        Instruction stand_in = {charged_address(locations->pdata[i]), .size = 1};
        if (i == 0 || stand_in.address != charged_address(locations->pdata[i - 1]))
            g_array_append_val(stand_ins, stand_in);
    }
    return stand_ins;
}

static GArray *rows_of(const CodeCounts *counts, const Code *code, const GArray *instructions)
{
    const GPtrArray *locations = g_hash_table_lookup(counts->locations, code);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));

    for (guint i = 0, next = 0; i < instructions->len; i++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, i);
        Row row = {instruction, position_at(counts, code, instruction->address), 0, 0};
        guint64 end = (guint64)instruction->address + instruction->size;

        for (; next < locations->len && charged_address(locations->pdata[next]) < end; next++) {
            guint index = ((const Location *)locations->pdata[next])->index;
            row.self += counts->self[index];
            row.in_calls += counts->in_calls[index];
        }
        g_array_append_val(rows, row);
    }
    return rows;
}

Table *annotation_table_new(void)
{
    static const Column columns[] = {
        {"function", NULL, COLUMN_TEXT, STYLE_PLAIN},
        {"file", NULL, COLUMN_TEXT, STYLE_PLAIN},
        {"line", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {"source", NULL, COLUMN_TEXT, STYLE_PLAIN},
        {"line_self", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {NULL, "share", COLUMN_PERCENT, STYLE_HEAT},
        {NULL, "line", COLUMN_TEXT, STYLE_FAINT},
        {NULL, "source", COLUMN_TEXT, STYLE_PLAIN},
        {"self", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {"in_calls", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {NULL, "self", COLUMN_PERCENT, STYLE_HEAT},
        {NULL, "in calls", COLUMN_PERCENT, STYLE_PLAIN},
        {"address", "address", COLUMN_TEXT, STYLE_FAINT},
        {"instruction", "instruction", COLUMN_TEXT, STYLE_PLAIN},
    };

    return table_new(columns, G_N_ELEMENTS(columns));
}

static double percent_if_any(const Profile *profile, guint64 count)
{
    return count ? 100 * share_of(count, profile->samples) : NAN;
}

static void add_safe_text(Table *table, const char *text)
{
    g_autofree char *safe = text ? printable(text) : NULL;

    table_add_text(table, safe);
}

/* In text, a line is shown where it begins, and its share only the first time. */
static void add_source_cells(Table *table, const Profile *profile, const Row *row,
                             const LineShare *share, bool begins)
{
    const Module *main_module = profile->modules->pdata[0];
    SourceLine position = row->position;
    const char *text = source_text(main_module->path, position.file, position.line);
    g_autofree char *name = position.file ? g_path_get_basename(position.file) : NULL;
    g_autofree char *label = g_strdup_printf("%s:%u", name ? name : "", position.line);

    text = text ? text + strspn(text, " ") : NULL;
    add_safe_text(table, position.file);
    table_add_number(table, position.line ? (double)position.line : NAN);
    table_add_text(table, text);
    table_add_number(table, position.line ? (double)share->self : NAN);
    table_add_number(table,
                     percent_if_any(profile, position.line && !share->shown ? share->self : 0));
    add_safe_text(table, begins && position.line ? label : NULL);
    if (begins && text && g_utf8_strlen(text, -1) > SOURCE_WIDTH)
        table_add_format(table, "%.*s...",
                         (int)(g_utf8_offset_to_pointer(text, SOURCE_WIDTH - 3) - text), text);
    else
        table_add_text(table, begins ? text : NULL);
}

static void add_instruction_cells(Table *table, const Profile *profile, const Code *code,
                                  const Row *row)
{
    const Instruction *instruction = row->instruction;
    const Program *program = code->module ? code->module->program : NULL;
    const Section *section = program && instruction->has_target
                                 ? program_section_at(program, instruction->target)
                                 : NULL;
    const Symbol *callee =
        section && !section->is_overlay ? section_symbol_at(section, instruction->target) : NULL;

    table_add_number(table, (double)row->self);
    table_add_number(table, (double)row->in_calls);
    table_add_number(table, percent_if_any(profile, row->self));
    table_add_number(table, percent_if_any(profile, row->in_calls));
    table_add_format(table, "0x%08" ADDRESS_HEX, instruction->address);
    if (callee && callee->address != code->address) {
        g_autofree char *name = readable_name(program, callee->name);
        g_autofree char *text = g_strdup_printf("%s <%s>", instruction->text, name);
        add_safe_text(table, text);
    } else {
        table_add_text(table, instruction->text);
    }
}

static LineShare *share_of_line(GHashTable *shares, SourceLine position)
{
    char *key = g_strdup_printf("%u %s", position.line, position.file ? position.file : "");
    LineShare *share = g_hash_table_lookup(shares, key);

    if (share)
        g_free(key);
    else
        g_hash_table_insert(shares, key, share = g_new0(LineShare, 1));
    return share;
}

void annotate_code(const CodeCounts *counts, const Code *code, Table *table)
{
    g_autoptr(GArray) instructions =
        instructions_of(code, g_hash_table_lookup(counts->locations, code));
    g_autoptr(GArray) rows = rows_of(counts, code, instructions);
    g_autoptr(GHashTable) shares = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const LineShare none = {0}, *previous = &none;

    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        share_of_line(shares, row->position)->self += row->self;
    }
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        LineShare *share = share_of_line(shares, row->position);

        table_add_text(table, code_counts_function_of(counts, code)->name);
        add_source_cells(table, counts->profile, row, share, share != previous);
        add_instruction_cells(table, counts->profile, code, row);
        share->shown = true;
        previous = share;
    }
    if (!code->bytes)
        table_add_footnote(table, "The code's bytes are not known, so only sampled addresses are "
                                  "listed.");
}
