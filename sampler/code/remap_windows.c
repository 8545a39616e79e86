#include "code/remap_windows.h"

#include "code/code_hooks.h"
#include "code/remap_rows.h"
#include "record/recorder.h"
#include "x86/x86.h"

enum {
    WINDOW_MAX = 256,
    LAST_SHIFT = (PCSAMP_MAPPINGS_IN_SAMPLE - 1) * PCSAMP_MAPPING_BITS
};

struct pcsamp_remap_status pcsamp_remap_status = {.lowest = ~0U};
union pcsamp_remapping pcsamp_remapping;

static struct pcsamp_code_mapping mappings[PCSAMP_MAPPING_MAX];
static struct row_index mapping_index;

/* The latest first. When the list is full, its last entry stands for all the older ones. */
static struct window {
    struct range range;
    pcsamp_word mapping;
} windows[WINDOW_MAX];
static pcsamp_word window_count;
static volatile pcsamp_word changes;

static struct range code_range(void)
{
    return (struct range){pcsamp_remap_status.lowest, pcsamp_remap_status.highest};
}

/* ---- In the tick ---- */

static inline int holds(const struct range *range, pcsamp_word address)
{
    return address >= range->first && address <= range->last;
}

static inline int has_frame_in(const struct range *range, const struct pcsamp_record *record,
                               const pcsamp_word *callers)
{
    for (const pcsamp_word *caller = callers + record->depth; caller != callers;) {
        if (holds(range, *--caller - 1))
            return 1;
    }
    return holds(range, record->pc);
}

static inline pcsamp_word is_any_cpu_remapping(void)
{
    pcsamp_word any = 0;

    for (unsigned i = 0; i < sizeof pcsamp_remapping / sizeof(pcsamp_word); i++)
        any |= pcsamp_remapping.words[i];
    return any;
}

static pcsamp_word windows_under(const struct pcsamp_record *record, const pcsamp_word *callers)
{
    const pcsamp_word changes_before = changes;
    const struct range all = code_range();
    pcsamp_word listed = 0, shift = 0;

    if (!has_frame_in(&all, record, callers))
        return 0;
    for (const struct window *window = windows; window < windows + window_count; window++) {
        if (!has_frame_in(&window->range, record, callers))
            continue;
        if (shift > LAST_SHIFT) {
            listed |= PCSAMP_MAPPING_OVERFLOW << LAST_SHIFT;
            break;
        }
        listed |= window->mapping << shift;
        shift += PCSAMP_MAPPING_BITS;
    }
    compiler_barrier();
    if (is_any_cpu_remapping() || changes != changes_before)
        listed |= PCSAMP_WINDOWS_CHANGING;
    return listed;
}

/* ---- In PCsamp_remap_end ---- */

void pcsamp_windows_open(void)
{
    pcsamp_table_open(TABLE_MAPPINGS, PCSAMP_PACKET_MAPPING, mappings, sizeof *mappings, 0);
    pcsamp_moving.windows_under = windows_under;
}

static pcsamp_word number_mapping(pcsamp_word window, pcsamp_word size, pcsamp_word source)
{
    struct pcsamp_table *table = &pcsamp_image.tables[TABLE_MAPPINGS];
    const struct row key = {0, window, size, source};
    const struct row *row = pcsamp_row_for(table, &mapping_index, &key, PCSAMP_MAPPING_MAX);

    pcsamp_remap_status.mappings = table->row_count;
    if (!row)
        pcsamp_remap_status.unnamed++;
    return row ? row->number : PCSAMP_MAPPING_OVERFLOW;
}

/* Moves the others down, and drops those that it hides. */
static void put_first(struct window latest)
{
    struct window moving = latest;
    pcsamp_word count = 0;

    for (pcsamp_word i = 0; i < window_count; i++) {
        struct window older = windows[i];
        if (!holds(&latest.range, older.range.first) || !holds(&latest.range, older.range.last)) {
            windows[count++] = moving;
            moving = older;
        }
    }
    if (count < WINDOW_MAX) {
        windows[count++] = moving;
    } else {
        struct window *last = &windows[WINDOW_MAX - 1];
        *last = (struct window){range_around(last->range, moving.range), PCSAMP_MAPPING_OVERFLOW};
        pcsamp_remap_status.unnamed++;
    }
    window_count = count;
}

void pcsamp_windows_show(pcsamp_word window, pcsamp_word size, pcsamp_word source)
{
    const struct range range = range_of(window, size);

    if (source) {
        struct range all = range_around(code_range(), range);
        pcsamp_remap_status.lowest = all.first;
        pcsamp_remap_status.highest = all.last;
    } else if (!ranges_meet(range, code_range())) {
        return; /* data matters only where it hides code */
    }
    put_first((struct window){range, number_mapping(window, size, source)});
    changes++;
}
