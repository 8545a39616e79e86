#include "program/identity.h"

#include <zlib.h>

enum {
    CHUNK_SIZE_MAX = 16 << 20,
    LOW_MEMORY_END = 1 << 20
};

/* How surely the program's file tells what some memory held. */
typedef enum {
    NOT_FIXED,
    FIXED_IF_CLEARED, /* it starts before the program, or ends after it */
    FIXED
} Fixity;

typedef struct {
    guint32 start, size;
    guint8 *bytes;
    bool has_any, has_unfixed;
} Copy;

static void copy_section(Copy *copy, const Section *section, guint32 address, bool is_fixed)
{
    guint32 from = MAX(copy->start, address);
    guint64 to = MIN((guint64)copy->start + copy->size, (guint64)address + section->size);

    if (from >= to)
        return;
    copy->has_any = true;
    if (is_fixed)
        memcpy(copy->bytes + (from - copy->start), section->bytes + (from - address), to - from);
    else
        copy->has_unfixed = true;
}

/* Copies what the file has for that memory, and leaves the gaps between its sections as zeros. */
static Fixity copy_fixed_bytes(const Program *program, Copy copy)
{
    bool starts_inside = false, ends_inside = false;

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        /* `ld -N` calls code writable too. */
        bool is_constant = section->bytes && (section->is_code || !section->is_writable);

        starts_inside |= section->address <= copy.start;
        ends_inside |= (guint64)section->address + section->size >= (guint64)copy.start + copy.size;
        copy_section(&copy, section, section->address, is_constant && !section->is_overlay);
        if (section->bytes && section->load_address != section->address)
            copy_section(&copy, section, section->load_address, is_constant && section->is_overlay);
    }
    if (!copy.has_any || copy.has_unfixed)
        return NOT_FIXED;
    return starts_inside && ends_inside ? FIXED : FIXED_IF_CLEARED;
}

static Fixity chunk_crc(const Program *program, const struct pcsamp_build *build, guint32 offset,
                        guint chunk, guint32 *crc)
{
    guint64 start = build->start + (guint64)chunk * build->chunk_size;

    if (start >= build->end || build->chunk_size == 0 || build->chunk_size > CHUNK_SIZE_MAX)
        return NOT_FIXED;

    guint32 size = (guint32)MIN(build->chunk_size, build->end - start);
    g_autofree guint8 *bytes = g_malloc0(size);
    Fixity fixity =
        copy_fixed_bytes(program, (Copy){(guint32)start - offset, size, .bytes = bytes});
    *crc = (guint32)crc32_z(0, bytes, size);
    return fixity;
}

static bool has_code_between(const Program *program, guint32 start, guint32 end)
{
    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        if (section->is_code && section->address < end &&
            (guint64)section->address + section->size > start)
            return true;
    }
    return false;
}

BuildMatch program_match_build(const Program *program, guint32 offset,
                               const struct pcsamp_build *build)
{
    const Symbol *anchor = program_symbol_named(program, BUILD_ANCHOR);
    BuildMatch match = BUILD_UNKNOWN;
    guint32 crc;

    if (build->anchor && (!anchor || anchor->address + offset != build->anchor))
        return BUILD_DIFFERENT;
    if (build->start < build->end &&
        !has_code_between(program, build->start - offset, build->end - offset))
        return BUILD_DIFFERENT;
    for (guint chunk = 0; chunk < PCSAMP_BUILD_CHUNKS; chunk++) {
        Fixity fixity = chunk_crc(program, build, offset, chunk, &crc);
        if (fixity == FIXED && crc != build->crc[chunk])
            return BUILD_DIFFERENT;
        if (fixity != NOT_FIXED && match != BUILD_DOUBTFUL)
            match = crc == build->crc[chunk] ? BUILD_SAME : BUILD_DOUBTFUL;
    }
    return match;
}

/* The largest, but what lies in low memory is only start-up code, which a loader replaces. */
static guint64 weight_as_main_code(const Section *section)
{
    if (!section->is_code || section->is_overlay)
        return 0;
    return (guint64)(section->address >= LOW_MEMORY_END) << 32 | section->size;
}

struct pcsamp_build program_describe_build(const Program *program)
{
    struct pcsamp_build build = {0};
    guint64 heaviest = 0;

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        if (weight_as_main_code(section) > heaviest) {
            heaviest = weight_as_main_code(section);
            build.start = section->address;
            build.end = section->address + section->size;
        }
    }
    build.chunk_size = (build.end - build.start) / PCSAMP_BUILD_CHUNKS + 1;
    for (guint chunk = 0; chunk < PCSAMP_BUILD_CHUNKS; chunk++)
        chunk_crc(program, &build, 0, chunk, &build.crc[chunk]);
    return build;
}
