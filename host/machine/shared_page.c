#include "machine/shared_page.h"

enum {
    PAGE_BYTES = 4096,
    CALL_OPCODE = 0xe8,
    JUMP_OPCODE = 0xe9,
    CALL_BYTES = 5
};

static bool is_called_from(const Section *code, guint32 target)
{
    for (guint32 offset = 0; offset + CALL_BYTES <= code->size; offset++) {
        guint32 distance;

        memcpy(&distance, code->bytes + offset + 1, sizeof distance);
        if ((code->bytes[offset] == CALL_OPCODE || code->bytes[offset] == JUMP_OPCODE) &&
            code->address + offset + CALL_BYTES + distance == target)
            return true;
    }
    return false;
}

/* mov %reg, %cr0 or %cr3 */
static bool sets_paging_register(const guint8 *bytes)
{
    return bytes[0] == 0x0f && bytes[1] == 0x22 &&
           ((bytes[2] & 0xf8) == 0xc0 || (bytes[2] & 0xf8) == 0xd8);
}

/* The library's register functions come along with cli and sti, whether they are called or not. */
static bool is_harmless(const Section *code, const Symbol *function)
{
    if (!function)
        return false;

    const char *name = function->name + (function->name[0] == '_');
    return g_str_has_prefix(name, "cpu_cache_o") ||
           (g_str_has_prefix(name, "set_cr") && !is_called_from(code, function->address));
}

/* Page tables of its own might not map the alias that the code is fetched through. */
static bool may_change_paging(const Section *code)
{
    for (guint32 offset = 0; offset + 3 <= code->size; offset++)
        if (sets_paging_register(code->bytes + offset) &&
            !is_harmless(code, section_symbol_at(code, code->address + offset)))
            return true;
    return false;
}

guint32 shared_page_code_end(const Program *program)
{
    guint32 code_end = 0, data_start = G_MAXUINT32;

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);

        if (section->is_code && section->bytes) {
            if (section->is_overlay || may_change_paging(section))
                return 0;
            code_end = MAX(code_end, section->address + section->size);
        } else if (section->is_writable && section->size > 0) {
            data_start = MIN(data_start, section->address);
        }
    }
    bool is_shared = data_start >= code_end && data_start / PAGE_BYTES == code_end / PAGE_BYTES;
    return is_shared && code_end % PAGE_BYTES ? code_end : 0;
}
