#include "dwarf/debug_info.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#include "dwarf/range_index.h"
#include "object/debug_file.h"
#include "object/symbol_names.h"
#include "support/search.h"

enum {
    COMPRESSION_ZSTD = 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
};

/* How well an entry fits a symbol at its address. */
typedef enum {
    UNLIKE,
    MAYBE_MANGLED,
    WITHIN_MANGLED,
    SAME_AS_ALIAS,
    SAME_NAME
} NameFit;

/* libdw passes over a section that it cannot unpack in silence. */
static bool unpack_sections(const Program *program, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Chdr packing;

        if (!debug_section_name(elf, section) || !gelf_getchdr(section, &packing) ||
            elf_compress(section, 0, 0) >= 0)
            continue;
        program_warn(program,
                     "the installed elfutils cannot unpack its %s debug sections, " WITHOUT_DWARF
                     "; run `objcopy --decompress-debug-sections` on it, or build with -gz=zlib",
                     packing.ch_type == COMPRESSION_ZSTD ? "zstd" : "compressed");
        return false;
    }
    return true;
}

static Dwarf *begin_dwarf(const Program *program, Elf *elf)
{
    const char *shared_file;
    const void *id;

    if (!debug_section(elf, "info") || !unpack_sections(program, elf))
        return NULL;

    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        program_warn(program, "elfutils cannot read its debug information (%s), " WITHOUT_DWARF,
                     dwarf_errmsg(-1));
    else if (dwelf_dwarf_gnu_debugaltlink(dwarf, &shared_file, &id) > 0 && !dwarf_getalt(dwarf))
        program_warn(program,
                     "part of its debug information is in %s, which was not found, so inlined "
                     "functions are missing",
                     shared_file);
    return dwarf;
}

DebugInfo *debug_info_new(const Program *program)
{
    Dwarf *dwarf = program->elf ? begin_dwarf(program, program->debug_elf) : NULL;
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;
    int end;

    if (!dwarf)
        return NULL;

    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){program,
                        dwarf,
                        elf_getdata(debug_section(program->debug_elf, "line"), NULL),
                        g_ptr_array_new_with_free_func((GDestroyNotify)unit_free),
                        NULL,
                        g_ptr_array_new(),
                        g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        entry_cache_new()};
    while ((end = dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) == 0)
        if (die.addr)
            g_ptr_array_add(info->units, unit_new(program, die));
    if (end < 0)
        program_warn(program,
                     "elfutils cannot read all of its debug information (%s), so lines and inlined "
                     "functions may be missing",
                     dwarf_errmsg(-1));
    return info;
}

void debug_info_free(DebugInfo *info)
{
    entry_cache_clear(&info->cache);
    g_hash_table_unref(info->descriptions);
    g_clear_pointer(&info->ranges, g_array_unref);
    g_ptr_array_unref(info->lacking_code);
    g_ptr_array_unref(info->units);
    dwarf_end(info->dwarf);
    g_free(info);
}

/* Free Pascal gives a unit's ranges in .debug_aranges alone, and not even all. Its lines have them.
 */
static void index_by_lines(DebugInfo *info, DwarfUnit *unit)
{
    const GPtrArray *sequences = unit_read_lines(unit, info->line_section)->sequences;

    for (guint i = 0; sequences && i < sequences->len; i++) {
        const LineSequence *sequence = sequences->pdata[i];

        if (sequence->start > 0 && is_in_code(info->program, sequence->start))
            range_index_add(info->ranges, sequence->start, sequence->end, unit);
    }
}

static void index_ranges(DebugInfo *info)
{
    info->ranges = range_index_new();
    for (guint i = 0; i < info->units->len; i++) {
        DwarfUnit *unit = info->units->pdata[i];
        Dwarf_Addr base, start, end;
        guint count = 0, sure = 0, known = info->ranges->len;

        for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit->die, next, &base, &start, &end)) > 0;
             count++) {
            if (start < end && is_in_code(info->program, start)) {
                range_index_add(info->ranges, start, end, unit);
                sure += start > 0;
            }
        }
        if (info->ranges->len == known)
            index_by_lines(info, unit);
        /* After link-time optimisation, the units of the source files have no code at all. */
        if (sure < MAX(count, 1))
            g_ptr_array_add(info->lacking_code, unit);
    }
    range_index_sort(info->ranges);
}

static bool have_one_original(const char *one, const char *other)
{
    gsize length = original_length(one);

    return length == original_length(other) && strncmp(one, other, length) == 0;
}

static NameFit name_fit(const Symbol *symbol, Dwarf_Die *function)
{
    const char *name = entry_name(function), *bare = dwarf_diename(function);

    for (const Symbol *alias = symbol; alias; alias = alias->alias)
        if (have_one_original(alias->name, name))
            return alias == symbol ? SAME_NAME : SAME_AS_ALIAS;
    if (!bare || !is_mangled(symbol->name))
        return UNLIKE;
    if (memmem(symbol->name, strlen(symbol->name), bare, strcspn(bare, "<")))
        return WITHIN_MANGLED;
    return g_str_has_prefix(bare, "operator") || *bare == '~' ? MAYBE_MANGLED : UNLIKE;
}

static bool is_from_unit(const Symbol *symbol, DwarfUnit *unit)
{
    const char *file = dwarf_diename(&unit->root);

    return symbol->file && file && g_str_has_suffix(file, symbol->file);
}

/* Overlays and discarded code put several functions at one address, and only names tell them
 * apart. Elsewhere a symbol may just have been renamed. */
static void choose_entry(const DebugInfo *info, const Symbol *symbol, const GPtrArray *units,
                         Description *description)
{
    bool needs_name = symbol->address == 0 || symbol_section(info->program, symbol)->is_overlay;
    guint best = 0;

    for (guint i = 0; i < units->len; i++) {
        DwarfUnit *unit = unit_read_functions(units->pdata[i]);
        GArray *functions = g_hash_table_lookup(unit->by_start, GSIZE_TO_POINTER(symbol->address));

        for (guint j = 0; functions && j < functions->len; j++) {
            Dwarf_Die *function = &g_array_index(functions, Dwarf_Die, j);
            NameFit fit = name_fit(symbol, function);
            guint score = 1 + 2 * fit + is_from_unit(symbol, unit);

            if (score > best && (fit != UNLIKE || !needs_name)) {
                *description = (Description){unit, !unit_is_assembly(unit), *function, NULL};
                best = score;
            }
        }
    }
}

/* From 0, for lines that cannot be the symbol's. */
static guint64 fit_of_lines(DebugInfo *info, const Symbol *symbol, const Description *description,
                            DwarfUnit *unit, const LineSequence *sequence)
{
    const LineRow *row = line_sequence_row(sequence, symbol->address);
    Address end = symbol->address + symbol->size;
    bool starts_row = row && row->address == symbol->address;
    Dwarf_Die entry = description->entry;
    SourceLine definition =
        description->has_entry ? entry_definition(&info->cache, &entry) : (SourceLine){0};
    guint32 distance = G_MAXUINT32;

    /* At 0 may be a discarded function, and then it has none of the live ones inside it. */
    if (!row ||
        (sequence->start == 0 && !description->unit && !(starts_row && unit_is_assembly(unit))))
        return 0;
    for (; definition.file && row->address == symbol->address; row--) {
        if (g_strcmp0(unit_file(&info->cache, &unit->die, row->file), definition.file) == 0)
            distance = MIN(distance, row->line - definition.line);
        if (row == (const LineRow *)sequence->rows->data)
            break;
    }

    const bool reasons[] = {true, starts_row, sequence->start > 0,
                            sequence->end >= end || symbol->is_label, is_from_unit(symbol, unit)};
    guint64 score = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(reasons); i++)
        score = score << 1 | reasons[i];
    return (score << 32 | (G_MAXUINT32 - distance)) << 1 | (sequence->end == end);
}

static void choose_lines(DebugInfo *info, const Symbol *symbol, const GPtrArray *units,
                         Description *description)
{
    const Description known = *description;
    guint64 best = 0;

    for (guint i = 0; i < (known.unit ? 1 : units->len); i++) {
        DwarfUnit *unit = known.unit ? known.unit : units->pdata[i];
        g_autoptr(GPtrArray) sequences =
            unit_sequences_at(unit, info->line_section, symbol->address);

        for (guint j = 0; j < sequences->len; j++) {
            guint64 fit = fit_of_lines(info, symbol, &known, unit, sequences->pdata[j]);
            if (fit > best) {
                description->unit = unit;
                description->lines = sequences->pdata[j];
                best = fit;
            }
        }
    }
}

const Description *debug_info_describe(DebugInfo *info, const Symbol *symbol)
{
    static const Description none;

    if (!info)
        return &none;

    Description *description = g_hash_table_lookup(info->descriptions, symbol);
    if (description)
        return description;
    if (!info->ranges)
        index_ranges(info);

    g_autoptr(GPtrArray) units = range_index_find(info->ranges, symbol->address);
    description = g_new0(Description, 1);
    choose_entry(info, symbol, units, description);
    choose_lines(info, symbol, units, description);
    g_hash_table_insert(info->descriptions, (gpointer)symbol, description);
    return description;
}

SourceLine debug_info_position(DebugInfo *info, const Description *description, Address address)
{
    const LineRow *row = description->lines ? line_sequence_row(description->lines, address) : NULL;

    if (!row)
        return (SourceLine){0};
    return (SourceLine){unit_file(&info->cache, &description->unit->die, row->file), row->line};
}

bool debug_info_has_lines_in(DebugInfo *info, const Description *description, const Symbol *symbol,
                             const char *file)
{
    const GArray *rows = description->lines->rows;

    for (guint i = count_addresses_up_to(rows, symbol->address + symbol->size - 1); i-- > 0;) {
        const LineRow *row = &g_array_index(rows, LineRow, i);
        if (row->address < symbol->address)
            break;
        if (g_strcmp0(unit_file(&info->cache, &description->unit->die, row->file), file) == 0)
            return true;
    }
    return false;
}

bool debug_info_find_named(DwarfUnit *unit, const Symbol *symbol, Dwarf_Die *entry)
{
    g_autofree char *name = g_strndup(symbol->name, original_length(symbol->name));
    const Dwarf_Die *found = g_hash_table_lookup(unit_read_functions(unit)->by_name, name);

    if (!found || unit_is_assembly(unit))
        return false;
    *entry = *found;
    return true;
}

bool debug_info_find_folded(DebugInfo *info, DwarfUnit *unit, const Symbol *symbol,
                            Dwarf_Die *entry)
{
    g_autoptr(GPtrArray) units = range_index_find(info->ranges, symbol->address);

    g_ptr_array_insert(units, 0, unit);
    g_ptr_array_extend(units, info->lacking_code, NULL, NULL);
    for (guint i = 0; i < units->len; i++)
        if (debug_info_find_named(units->pdata[i], symbol, entry))
            return true;
    return false;
}
