#include "capture/outside.h"

enum {
    INHERITED_FLAGS = PCSAMP_CONTEXT_CUT | PCSAMP_CONTEXT_UNKNOWN | PCSAMP_CONTEXT_FOLDED |
                      PCSAMP_CONTEXT_INTERRUPT
};

static void page_free(gpointer data)
{
    CapturePage *page = data;

    for (gsize i = 0; i < G_N_ELEMENTS(page->chunks); i++)
        g_free(page->chunks[i]);
    g_free(page);
}

CaptureOutside *capture_outside_new(void)
{
    CaptureOutside *outside = g_new0(CaptureOutside, 1);

    outside->pages = g_ptr_array_new_with_free_func(page_free);
    outside->blocks = g_ptr_array_new_with_free_func(g_free);
    outside->contexts = g_ptr_array_new_with_free_func(g_free);
    outside->intervals = g_array_new(FALSE, FALSE, sizeof(CaptureInterval));
    outside->pages_by_number = g_hash_table_new(NULL, NULL);
    outside->blocks_by_number = g_hash_table_new(NULL, NULL);
    outside->contexts_by_number = g_hash_table_new(NULL, NULL);
    return outside;
}

void capture_outside_free(CaptureOutside *outside)
{
    g_ptr_array_unref(outside->pages);
    g_ptr_array_unref(outside->blocks);
    g_ptr_array_unref(outside->contexts);
    g_array_unref(outside->intervals);
    g_hash_table_unref(outside->pages_by_number);
    g_hash_table_unref(outside->blocks_by_number);
    g_hash_table_unref(outside->contexts_by_number);
    g_free(outside->part);
    g_free(outside);
}

static void *find(GHashTable *by_number, guint64 number)
{
    return g_hash_table_lookup(by_number, GSIZE_TO_POINTER(number));
}

/* Returns the item's index. */
static guint add(GPtrArray *items, GHashTable *by_number, guint64 number, void *item)
{
    g_hash_table_insert(by_number, GSIZE_TO_POINTER(number), item);
    g_ptr_array_add(items, item);
    return items->len - 1;
}

const CapturePage *outside_page(const CaptureOutside *outside, guint64 number)
{
    return find(outside->pages_by_number, number);
}

const CaptureBlock *outside_block(const CaptureOutside *outside, guint64 number)
{
    return find(outside->blocks_by_number, number);
}

bool outside_add_event(CaptureOutside *outside, const struct pcsamp_event *row, const char *name)
{
    gsize length = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_");

    if (row->number >= PCSAMP_EVENT_MAX || length == 0 || length > PCSAMP_EVENT_NAME_MAX ||
        name[length])
        return false;
    memcpy(outside->events[row->number].name, name, length + 1);
    outside->events[row->number].flags = (guint)row->flags;
    return true;
}

/* NULL if the page of that number lies elsewhere. */
static CapturePage *page_around(CaptureOutside *outside, guint64 number, Address address)
{
    CapturePage *page = find(outside->pages_by_number, number);

    address -= address % PCSAMP_PAGE_SIZE;
    if (!page) {
        page = g_new0(CapturePage, 1);
        page->index = add(outside->pages, outside->pages_by_number, number, page);
        page->address = address;
    }
    return page->address == address ? page : NULL;
}

bool outside_add_code(CaptureOutside *outside, const struct pcsamp_code *row, const RowText *text)
{
    guint offset = row->address % PCSAMP_PAGE_SIZE;
    CapturePage *page = page_around(outside, row->page, row->address);

    if (offset + text->size > PCSAMP_PAGE_SIZE || !page)
        return false;
    for (guint i = 0; i < text->size; i++) {
        PageChunk **chunk = &page->chunks[(offset + i) / CHUNK_BYTES];
        guint at = (offset + i) % CHUNK_BYTES;

        *chunk = *chunk ? *chunk : g_new0(PageChunk, 1);
        (*chunk)->bytes[at] = text->bytes[i];
        (*chunk)->known[at / 8] |= (guint8)(1 << at % 8);
    }
    return true;
}

/* The size of the whole, or 0 unless each instruction is possible and starts in the page. */
static guint measure_block(guint offset, const guint8 *sizes, guint64 length)
{
    guint size = 0;

    for (guint i = 0; i < length; size += sizes[i++]) {
        if (offset + size >= PCSAMP_PAGE_SIZE || !sizes[i] || sizes[i] > PCSAMP_INSTRUCTION_MAX)
            return 0;
    }
    return size;
}

static bool is_mode(guint64 bits)
{
    return bits == 0 || bits == 16 || bits == 32 || bits == 64;
}

bool outside_add_block(CaptureOutside *outside, const struct pcsamp_block *row, const RowText *text)
{
    const CapturePage *page = page_around(outside, row->page, row->address);
    guint offset = row->address % PCSAMP_PAGE_SIZE, length = (guint)row->length;
    bool has_sizes = row->length <= MIN(text->size, PCSAMP_BLOCK_MAX);
    guint size = has_sizes ? measure_block(offset, text->bytes, length) : 0;
    guint in_page = MIN(size, PCSAMP_PAGE_SIZE - offset);

    if (size == 0 || text->size != length + size - in_page || !is_mode(row->bits) ||
        row->number == 0 || outside_block(outside, row->number) || !page)
        return false;

    CaptureBlock *block = g_malloc0(sizeof *block + (length + 1) * sizeof *block->offsets + size);
    guint8 *bytes = (guint8 *)&block->offsets[length + 1];
    block->index = add(outside->blocks, outside->blocks_by_number, row->number, block);
    block->page = page;
    block->address = row->address;
    block->segment = row->segment;
    block->bits = (guint)row->bits;
    block->stage = (guint16)row->stage;
    /* Earlier captures have none, and real mode is the likeliest. */
    block->selector = (guint16)(row->selector ? row->selector : row->segment / 16);
    block->is_user = row->flags & PCSAMP_BLOCK_USER;
    block->load = (guint32)row->load;
    block->length = length;
    block->bytes = bytes;
    for (guint i = 0; i < length; i++)
        block->offsets[i + 1] = (guint16)(block->offsets[i] + text->bytes[i]);
    for (guint i = 0; i < in_page; i++)
        bytes[i] = (guint8)MAX(page_byte(page, offset + i), 0);
    memcpy(bytes + in_page, text->bytes + length, size - in_page);
    return true;
}

/* A lost context costs only the callers from there outwards. */
static const CaptureContext *context_or_root(CaptureOutside *outside, guint64 number)
{
    const CaptureContext *context = find(outside->contexts_by_number, number);

    if (context || number == 0)
        return context;
    if (!outside->lost_callers) {
        const CaptureContext root = {outside->contexts->len, .flags = PCSAMP_CONTEXT_UNKNOWN};

        outside->lost_callers = g_memdup2(&root, sizeof root);
        g_ptr_array_add(outside->contexts, (gpointer)outside->lost_callers);
    }
    return outside->lost_callers;
}

bool outside_add_context(CaptureOutside *outside, const struct pcsamp_context *row)
{
    CaptureContext context = {.block = outside_block(outside, row->block),
                              .callee = outside_block(outside, row->callee),
                              .instruction = (guint)row->instruction,
                              .flags = (guint)row->flags,
                              .depth = row->block != 0};

    if (row->block && !context.block)
        return true;
    context.parent = context_or_root(outside, row->parent);
    if (context.parent) {
        context.flags |= context.parent->flags & INHERITED_FLAGS;
        context.depth += context.parent->depth;
    }
    if (row->number == 0 || find(outside->contexts_by_number, row->number) ||
        context.depth > PCSAMP_DEPTH_MAX ||
        (context.block ? row->instruction >= context.block->length : context.parent != NULL))
        return false;

    CaptureContext *copy = g_memdup2(&context, sizeof context);
    copy->index = add(outside->contexts, outside->contexts_by_number, row->number, copy);
    return true;
}

bool outside_add_interval(CaptureOutside *outside, const struct pcsamp_interval *row)
{
    const CaptureInterval interval = {*row, context_or_root(outside, row->context),
                                      outside_block(outside, row->block),
                                      outside_block(outside, row->end_block)};
    bool needs_block = row->kind < PCSAMP_INTERVAL_RUNNING || row->kind > PCSAMP_INTERVAL_UNTRACED;

    if (!row->kind || row->kind > PCSAMP_INTERVAL_LAST_CALL || (needs_block && !interval.block) ||
        (row->end_block && !interval.end_block))
        return true;
    if ((interval.block && row->instruction >= interval.block->length) ||
        (interval.end_block && row->end_instruction >= interval.end_block->length) ||
        row->cpu >= PCSAMP_CPU_MAX || (row->task | row->mark | row->vector) > G_MAXUINT32)
        return false;
    g_array_append_val(outside->intervals, interval);
    return true;
}

bool outside_add_count(CaptureOutside *outside, CaptureCount *count)
{
    const struct pcsamp_count *row = count->row;

    count->block = outside_block(outside, row->block);
    if (!count->block)
        return true;
    if (!row->value || !row->length || row->first >= count->block->length ||
        row->length > count->block->length - row->first || row->cpu >= PCSAMP_CPU_MAX ||
        row->event >= PCSAMP_EVENT_MAX || (row->task | row->mark) > G_MAXUINT32)
        return false;
    count->context = context_or_root(outside, row->context);
    return true;
}
