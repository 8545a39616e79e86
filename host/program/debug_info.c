#include "program/debug_info.h"

#include <dwarf.h>

#include "program/dwarf_entries.h"

enum {
    NESTING_MAX = 256 /* of scopes */
};

typedef struct {
    Dwarf_Die die;
    GHashTable *functions; /* start address to a GArray of Dwarf_Die; NULL until needed */
    GHashTable *starts;    /* a function's declaration to where a copy of it starts; likewise */
} Unit;

typedef struct {
    Address start, end;
    Unit *unit;
} UnitRange;

/* What DWARF has for a symbol. Assembly code has a unit and may have no function. */
typedef struct {
    Unit *unit;
    Dwarf_Die function;
    bool has_function;
    bool shares_addresses; /* with other code of its unit: overlays, or discarded functions */
    SourceLine definition;
} Description;

struct DebugInfo {
    Dwarf *dwarf;
    GPtrArray *units;
    GArray *ranges;
    GHashTable *descriptions; /* by Symbol */
    EntryTexts texts;
};

static void free_unit(gpointer data)
{
    Unit *unit = data;

    g_clear_pointer(&unit->functions, g_hash_table_unref);
    g_clear_pointer(&unit->starts, g_hash_table_unref);
    g_free(unit);
}

DebugInfo *debug_info_new(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_Die die;

    if (!dwarf)
        return NULL;

    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){dwarf, g_ptr_array_new_with_free_func(free_unit),
                        g_array_new(FALSE, FALSE, sizeof(UnitRange)),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free), entry_texts_new()};
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
        Unit *unit = g_new0(Unit, 1);
        Dwarf_Addr base, start, end;

        unit->die = die;
        g_ptr_array_add(info->units, unit);
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
            UnitRange range = {start, end, unit};
            g_array_append_val(info->ranges, range);
        }
    }
    return info;
}

guint debug_info_address_bits(const DebugInfo *info)
{
    guint8 widest = 0, bytes;

    for (guint i = 0; i < info->units->len; i++) {
        Unit *unit = info->units->pdata[i];
        if (dwarf_diecu(&unit->die, &(Dwarf_Die){0}, &bytes, NULL))
            widest = MAX(widest, bytes);
    }
    return widest * 8U;
}

bool debug_info_find_wide_address(const DebugInfo *info, const Section *section, Address *address)
{
    for (guint i = 0; i < info->ranges->len; i++) {
        *address = g_array_index(info->ranges, UnitRange, i).start;
        if (*address && (guint32)(*address - section->address) < section->size)
            return true;
    }
    return false;
}

void debug_info_free(DebugInfo *info)
{
    entry_texts_clear(&info->texts);
    g_hash_table_unref(info->descriptions);
    g_array_unref(info->ranges);
    g_ptr_array_unref(info->units);
    dwarf_end(info->dwarf);
    g_free(info);
}

static int index_function(Dwarf_Die *function, void *data)
{
    Unit *unit = data;
    GHashTable *table = unit->functions;
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        GArray *here = g_hash_table_lookup(table, GSIZE_TO_POINTER(start));
        if (!here) {
            here = g_array_new(FALSE, FALSE, sizeof *function);
            g_hash_table_insert(table, GSIZE_TO_POINTER(start), here);
        }
        g_array_append_val(here, *function);
        g_hash_table_insert(unit->starts, declaration_of(*function).addr, GSIZE_TO_POINTER(start));
    }
    return DWARF_CB_OK;
}

static GArray *functions_at(Unit *unit, Address address)
{
    if (!unit->functions) {
        unit->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        unit->starts = g_hash_table_new(NULL, NULL);
        dwarf_getfuncs(&unit->die, index_function, unit, 0);
    }
    return g_hash_table_lookup(unit->functions, GSIZE_TO_POINTER(address));
}

/* From 1 up. Overlays put several functions at one address, and only names tell them apart. */
static guint likeness(const Symbol *symbol, Unit *unit, Dwarf_Die *function)
{
    const char *name = entry_name(function), *file = dwarf_diename(&unit->die);
    guint score = g_str_equal(symbol->name, name) ? 5 : strstr(symbol->name, name) ? 3 : 1;

    return score + (symbol->file && file && g_str_has_suffix(file, symbol->file));
}

static Description *describe(DebugInfo *info, const Symbol *symbol)
{
    Description *description = g_hash_table_lookup(info->descriptions, symbol);
    guint best = 0;

    if (description)
        return description;
    description = g_new0(Description, 1);
    g_hash_table_insert(info->descriptions, (gpointer)symbol, description);
    for (guint i = 0; i < info->ranges->len; i++) {
        const UnitRange *range = &g_array_index(info->ranges, UnitRange, i);
        if (symbol->address < range->start || symbol->address >= range->end)
            continue;
        if (!description->unit)
            description->unit = range->unit;
        else if (description->unit == range->unit)
            description->shares_addresses = true;

        GArray *functions = functions_at(range->unit, symbol->address);
        for (guint j = 0; functions && j < functions->len; j++) {
            Dwarf_Die *function = &g_array_index(functions, Dwarf_Die, j);
            guint score = likeness(symbol, range->unit, function);
            if (score > best)
                *description = (Description){range->unit, *function, true, functions->len > 1,
                                             entry_definition(&info->texts, function)};
            best = MAX(best, score);
        }
    }
    return description;
}

/* gcc gives a static C++ function no linkage name, but a compiled copy of it has a symbol. */
static const char *inlined_name(const Program *program, const Unit *unit, Dwarf_Die *inlined)
{
    const char *own = entry_name(inlined);
    Address start =
        GPOINTER_TO_SIZE(g_hash_table_lookup(unit->starts, declaration_of(*inlined).addr));
    const Section *section = start ? program_section_at(program, start) : NULL;
    const Symbol *copy = section && !section->is_overlay ? section_symbol_at(section, start) : NULL;

    if (!copy || copy->address != start || g_str_has_prefix(own, "_Z") ||
        !g_str_has_prefix(copy->name, "_Z"))
        return entry_full_name(&program->dwarf->texts, inlined);

    g_autofree char *without_clone_suffix = g_strndup(copy->name, strcspn(copy->name, "."));
    return g_string_chunk_insert_const(program->strings, without_clone_suffix);
}

/* The last frame so far gets its position from the call of each function found inlined in it. */
static void add_inlined_frames(const Program *program, const Description *holder, Address address,
                               GArray *frames)
{
    DebugInfo *info = program->dwarf;
    Dwarf_Die scope = holder->function;

    for (guint nesting = 0; nesting < NESTING_MAX && dwarf_child(&scope, &scope) == 0; nesting++) {
        int tag;

        while (tag = dwarf_tag(&scope),
               (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
                   dwarf_haspc(&scope, address) != 1)
            if (dwarf_siblingof(&scope, &scope) != 0)
                return;
        if (tag == DW_TAG_inlined_subroutine) {
            SourceFrame frame = {inlined_name(program, holder->unit, &scope),
                                 entry_definition(&info->texts, &scope),
                                 {0}};
            g_array_index(frames, SourceFrame, 0).position = entry_call_site(&info->texts, &scope);
            g_array_prepend_val(frames, frame);
        }
    }
}

static SourceLine row_position(DebugInfo *info, Unit *unit, Dwarf_Line *row)
{
    int line = 0;

    if (!row || dwarf_lineno(row, &line) != 0)
        return (SourceLine){0};
    return (SourceLine){whole_path(&info->texts, &unit->die, dwarf_linesrc(row, NULL, NULL)),
                        (guint)line};
}

/* The line on which the unit's next function after this one is defined. */
static guint next_definition(DebugInfo *info, Unit *unit, SourceLine after)
{
    GHashTableIter iterator;
    GArray *functions;
    guint next = G_MAXUINT;

    g_hash_table_iter_init(&iterator, unit->functions);
    while (g_hash_table_iter_next(&iterator, NULL, (gpointer *)&functions)) {
        for (guint i = 0; i < functions->len; i++) {
            SourceLine other =
                entry_definition(&info->texts, &g_array_index(functions, Dwarf_Die, i));
            if (g_strcmp0(other.file, after.file) == 0 && other.line > after.line)
                next = MIN(next, other.line);
        }
    }
    return next;
}

/* libdw mixes the rows of all code at one address, so take those in the function's own lines. */
static SourceLine position_among_overlays(DebugInfo *info, Unit *unit, SourceLine definition,
                                          Address address)
{
    guint limit = next_definition(info, unit, definition);
    SourceLine found = definition;
    Dwarf_Lines *rows;
    size_t count = 0;
    Dwarf_Addr start;

    dwarf_getsrclines(&unit->die, &rows, &count);
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        if (dwarf_lineaddr(row, &start) != 0 || start > address)
            break;

        SourceLine position = row_position(info, unit, row);
        if (g_strcmp0(position.file, definition.file) == 0 && position.line >= definition.line &&
            position.line < limit)
            found = position;
    }
    return found;
}

static void add_dwarf_frames(const Program *program, const Symbol *symbol, Address address,
                             GArray *frames)
{
    DebugInfo *info = program->dwarf;
    bool is_overlay = g_array_index(program->sections, Section, symbol->section).is_overlay;
    Description *description = describe(info, symbol);
    Unit *unit = description->unit;

    if (!unit)
        return;
    g_array_index(frames, SourceFrame, 0).definition = description->definition;
    if (description->has_function)
        add_inlined_frames(program, description, address, frames);

    SourceFrame *innermost = &g_array_index(frames, SourceFrame, 0);
    if (innermost->definition.file && (is_overlay || description->shares_addresses))
        innermost->position = position_among_overlays(info, unit, innermost->definition, address);
    else
        innermost->position = row_position(info, unit, dwarf_getsrc_die(&unit->die, address));
    if (!description->definition.file)
        g_array_index(frames, SourceFrame, frames->len - 1).definition =
            row_position(info, unit, dwarf_getsrc_die(&unit->die, symbol->address));
}

static SourceLine stab_position(const GArray *lines, const Symbol *symbol, Address address)
{
    SourceLine found = {0};

    for (guint i = 0; i < lines->len && g_array_index(lines, StabLine, i).address <= address; i++) {
        const StabLine *line = &g_array_index(lines, StabLine, i);
        if (line->address >= symbol->address)
            found = (SourceLine){line->file, line->line};
    }
    return found;
}

void program_source_frames(const Program *program, const Symbol *symbol, Address address,
                           GArray *frames)
{
    SourceFrame frame = {NULL, stab_position(program->stab_lines, symbol, symbol->address),
                         stab_position(program->stab_lines, symbol, address)};

    g_array_set_size(frames, 0);
    g_array_append_val(frames, frame);
    if (program->dwarf)
        add_dwarf_frames(program, symbol, address, frames);
}
