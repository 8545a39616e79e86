#include "code/opagent.h"

#include "code/code.h"
#include "code/code_journal.h"
#include "record/recorder.h"

enum {
    RECENT_MAX = 256,
    LINES_IN_PACKET = 64
};

/* Lines come after their load, and know it only by where its bytes were. */
static struct recent_load {
    pcsamp_word code;
    struct pcsamp_code_event event;
} recent[RECENT_MAX];
static pcsamp_word loads;

PCSAMP_CALL op_agent_t op_open_agent(void)
{
    return recent;
}

PCSAMP_CALL int op_close_agent(op_agent_t hdl)
{
    return hdl ? 0 : -1;
}

/* An agent that widens a signed pointer sets all of the upper bits. */
static int is_address(uint64_t vma)
{
    return vma == (pcsamp_word)vma || (int64_t)vma == (int32_t)vma;
}

PCSAMP_CALL int op_write_native_code(op_agent_t hdl, char const *symbol_name, uint64_t vma,
                                     void const *code, const unsigned int code_size)
{
    struct recent_load load = {(pcsamp_word)code, {0, (pcsamp_word)vma, code_size}};

    if (!hdl || !is_address(vma))
        return -1;
    int error = code_size ? pcsamp_code_load(&load.event, symbol_name, code ? &load.code : 0) : 0;

    pcsamp_word eflags = pcsamp_lock();
    recent[loads++ % RECENT_MAX] = load;
    pcsamp_unlock(eflags);
    return error ? -1 : 0;
}

/* A load that gave no bytes is known by its address too. */
static int find_load(pcsamp_word code, struct pcsamp_code_event *found)
{
    pcsamp_word eflags = pcsamp_lock();
    int is_found = 0;

    for (pcsamp_word age = 1; !is_found && age <= RECENT_MAX && age <= loads; age++) {
        const struct recent_load *load = &recent[(loads - age) % RECENT_MAX];
        is_found = load->code == code || (!load->code && load->event.start == code);
        *found = load->event;
    }
    pcsamp_unlock(eflags);
    return is_found;
}

/* Logs `count` entries from `first`, which all name one file. Returns whether there was room. */
static int log_lines(const struct pcsamp_code_event *load, const struct debug_line_info *table,
                     pcsamp_word total, pcsamp_word first, pcsamp_word count)
{
    const struct debug_line_info *entries = table + first;
    const char *file = entries->filename ? entries->filename : "";
    pcsamp_word length = pcsamp_text_length(file, PCSAMP_METHOD_NAME_MAX);
    pcsamp_word eflags;
    int has_room = pcsamp_code_journal_lock(NEED_DETAIL, 2 + 2 * count, length, &eflags);

    if (has_room) {
        struct pcsamp_entry entry = pcsamp_code_entry(PCSAMP_PACKET_LINES, load);
        pcsamp_entry_number(&entry, total);
        pcsamp_entry_number(&entry, first);
        pcsamp_entry_text(&entry, file, length);
        for (pcsamp_word i = 0; i < count; i++) {
            pcsamp_entry_number(&entry, entries[i].vma - load->start);
            pcsamp_entry_number(&entry, entries[i].lineno);
        }
        pcsamp_entry_commit(&entry);
    }
    pcsamp_unlock(eflags);
    return has_room;
}

PCSAMP_CALL int op_write_debug_line_info(op_agent_t hdl, void const *code, size_t nr_entry,
                                         struct debug_line_info const *compile_map)
{
    struct pcsamp_code_event load;

    if (!hdl || (nr_entry && !compile_map))
        return -1;
    if (!nr_entry)
        return 0;
    if (!find_load((pcsamp_word)code, &load)) {
        pcsamp_code_count_stray_lines();
        return 0;
    }
    if (!load.number)
        return load.size ? -1 : 0;

    for (size_t first = 0, end = 0; first < nr_entry; first = end) {
        while (end < nr_entry && end - first < LINES_IN_PACKET &&
               compile_map[end].filename == compile_map[first].filename)
            end++;
        if (!log_lines(&load, compile_map, nr_entry, first, end - first)) {
            pcsamp_code_refuse();
            return -1;
        }
    }
    return 0;
}

PCSAMP_CALL int op_unload_native_code(op_agent_t hdl, uint64_t vma)
{
    if (!hdl || !is_address(vma))
        return -1;
    return PCsamp_code_unload((const void *)(pcsamp_word)vma) ? -1 : 0;
}

PCSAMP_CALL int op_major_version(void)
{
    return 1;
}

PCSAMP_CALL int op_minor_version(void)
{
    return 0;
}
