#include "program/identity.h"

#include <zlib.h>

enum {
    CHUNK_SIZE_MAX = 16 << 20
};

/* Copies what the file has for that memory, with zeros in the gaps between its sections.
 * Returns whether the memory is sure to have held just that. */
static bool copy_fixed_bytes(const Program *program, guint32 start, guint32 size, guint8 *copy)
{
    guint64 end = (guint64)start + size;
    bool starts_inside = false, ends_inside = false, has_bytes = false;

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        guint64 section_end = (guint64)section->address + section->size;
        guint32 from = MAX(start, section->address);
        guint64 to = MIN(end, section_end);

        starts_inside |= section->address <= start;
        ends_inside |= section_end >= end;
        if (from >= to)
            continue;
        /* `ld -N` calls code writable too. */
        if (!section->bytes || section->is_overlay || (section->is_writable && !section->is_code))
            return false;
        memcpy(copy + (from - start), section->bytes + (from - section->address), to - from);
        has_bytes = true;
    }
    return has_bytes && starts_inside && ends_inside;
}

static bool chunk_crc(const Program *program, const struct pcsamp_build *build, guint32 offset,
                      guint chunk, guint32 *crc)
{
    guint64 start = build->start + (guint64)chunk * build->chunk_size;

    if (start >= build->end || build->chunk_size == 0 || build->chunk_size > CHUNK_SIZE_MAX)
        return false;

    guint32 size = (guint32)MIN(build->chunk_size, build->end - start);
    g_autofree guint8 *bytes = g_malloc0(size);
    if (!copy_fixed_bytes(program, (guint32)start - offset, size, bytes))
        return false;
    *crc = (guint32)crc32_z(0, bytes, size);
    return true;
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
        if (!chunk_crc(program, build, offset, chunk, &crc))
            continue;
        if (crc != build->crc[chunk])
            return BUILD_DIFFERENT;
        match = BUILD_SAME;
    }
    return match;
}

struct pcsamp_build program_describe_build(const Program *program)
{
    struct pcsamp_build build = {0};

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        if (section->is_code && section->size > build.end - build.start) {
            build.start = section->address;
            build.end = section->address + section->size;
        }
    }
    build.chunk_size = (build.end - build.start) / PCSAMP_BUILD_CHUNKS + 1;
    for (guint chunk = 0; chunk < PCSAMP_BUILD_CHUNKS; chunk++)
        chunk_crc(program, &build, 0, chunk, &build.crc[chunk]);
    return build;
}
