#include "capture/outside.h"

enum {
    ALL_PARTS = (1 << PCSAMP_PAGE_PARTS) - 1,
    INHERITED_FLAGS = PCSAMP_CONTEXT_CUT | PCSAMP_CONTEXT_UNKNOWN | PCSAMP_CONTEXT_FOLDED
};

CaptureOutside *capture_outside_new(void)
{
    CaptureOutside *outside = g_new0(CaptureOutside, 1);

    outside->pages = g_ptr_array_new_with_free_func(g_free);
    outside->blocks = g_ptr_array_new_with_free_func(g_free);
    outside->contexts = g_ptr_array_new_with_free_func(g_free);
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
    g_hash_table_unref(outside->pages_by_number);
    g_hash_table_unref(outside->blocks_by_number);
    g_hash_table_unref(outside->contexts_by_number);
    g_free(outside);
}

static void *find(GHashTable *by_number, guint32 number)
{
    return g_hash_table_lookup(by_number, GUINT_TO_POINTER(number));
}

/* Returns the item's index. */
static guint add(GPtrArray *items, GHashTable *by_number, guint32 number, void *item)
{
    g_hash_table_insert(by_number, GUINT_TO_POINTER(number), item);
    g_ptr_array_add(items, item);
    return items->len - 1;
}

static guint32 read_new_number(Packet *packet, GHashTable *by_number)
{
    guint32 number = packet_number(packet);

    return number == 0 || find(by_number, number) ? packet_reject(packet) : number;
}

static guint read_cpu_number(Packet *packet)
{
    guint32 cpu = packet_number(packet);

    return cpu < PCSAMP_CPU_MAX ? cpu : packet_reject(packet);
}

static void read_run(CaptureOutside *outside, Packet *packet)
{
    struct pcsamp_outside_run run;

    packet_wide_words(packet, &run, sizeof run);
    if (!packet->malformed)
        outside->run = run;
}

static void read_account(CaptureOutside *outside, Packet *packet)
{
    struct pcsamp_outside_cpu account;

    packet_wide_words(packet, &account, sizeof account);
    if (account.cpu >= PCSAMP_CPU_MAX)
        packet_reject(packet);
    if (!packet->malformed)
        outside->cpus[account.cpu] = account;
}

static void read_page(CaptureOutside *outside, Packet *packet)
{
    guint32 number = packet_number(packet);
    Address address = packet_wide_number(packet);
    guint32 part = packet_number(packet), size;
    g_autofree char *bytes = packet_text(packet, &size);
    CapturePage *page = find(outside->pages_by_number, number);

    if (address % PCSAMP_PAGE_SIZE || part >= PCSAMP_PAGE_PARTS || size != PCSAMP_PAGE_PART_SIZE ||
        (page && page->parts >> part & 1)) {
        packet_reject(packet);
        return;
    }
    if (!page) {
        page = g_new0(CapturePage, 1);
        page->index = add(outside->pages, outside->pages_by_number, number, page);
        page->address = address;
    }
    memcpy(page->bytes + (gsize)part * size, bytes, size);
    page->parts |= 1U << part;
}

/* The size of the whole, or 0 unless each instruction is possible and starts in the page. */
static guint measure_block(guint32 offset, const guint8 *sizes, guint32 length)
{
    guint size = 0;

    for (guint32 i = 0; i < length; size += sizes[i++]) {
        if ((guint64)offset + size >= PCSAMP_PAGE_SIZE || !sizes[i] ||
            sizes[i] > PCSAMP_INSTRUCTION_MAX)
            return 0;
    }
    return length <= PCSAMP_BLOCK_MAX ? size : 0;
}

static void read_block(CaptureOutside *outside, Packet *packet)
{
    guint32 number = read_new_number(packet, outside->blocks_by_number);
    const CapturePage *page = find(outside->pages_by_number, packet_number(packet));
    guint32 offset = packet_number(packet);
    guint32 flags = packet_number(packet);
    guint32 bits = packet_number(packet), length, beyond;
    g_autofree guint8 *sizes = (guint8 *)packet_text(packet, &length);
    g_autofree char *tail = packet_text(packet, &beyond);
    guint size = measure_block(offset, sizes, length);

    if (size == 0 || beyond != MAX(offset + size, PCSAMP_PAGE_SIZE) - PCSAMP_PAGE_SIZE ||
        (bits != 0 && bits != 16 && bits != 32 && bits != 64))
        packet_reject(packet);
    if (packet->malformed || !page || page->parts != ALL_PARTS)
        return;

    CaptureBlock *block = g_malloc0(sizeof *block + (length + 1) * sizeof *block->offsets + size);
    guint8 *bytes = (guint8 *)&block->offsets[length + 1];

    block->index = add(outside->blocks, outside->blocks_by_number, number, block);
    block->page = page;
    block->address = page->address + offset;
    block->bits = bits;
    block->is_user = flags & PCSAMP_BLOCK_USER;
    block->length = length;
    block->bytes = bytes;
    for (guint32 i = 0; i < length; i++)
        block->offsets[i + 1] = (guint16)(block->offsets[i] + sizes[i]);
    memcpy(mempcpy(bytes, page->bytes + offset, size - beyond), tail, beyond);
}

static void read_context(CaptureOutside *outside, Packet *packet)
{
    guint32 number = read_new_number(packet, outside->contexts_by_number);
    guint32 parent_number = packet_number(packet);
    guint32 block_number = packet_number(packet);
    CaptureContext context = {.parent = find(outside->contexts_by_number, parent_number),
                              .block = find(outside->blocks_by_number, block_number),
                              .depth = block_number != 0};

    context.instruction = packet_number(packet);
    context.flags = packet_number(packet);
    if ((parent_number && !context.parent) || (block_number && !context.block))
        return;
    if (context.parent) {
        context.flags |= context.parent->flags & INHERITED_FLAGS;
        context.depth += context.parent->depth;
    }
    if (context.depth > PCSAMP_DEPTH_MAX ||
        (context.block ? context.instruction >= context.block->length : context.parent != NULL))
        packet_reject(packet);
    if (packet->malformed)
        return;

    CaptureContext *copy = g_memdup2(&context, sizeof context);
    copy->index = add(outside->contexts, outside->contexts_by_number, number, copy);
}

/* False if the context or the block was lost. */
static bool read_place(const CaptureOutside *outside, Packet *packet, CaptureCount *count)
{
    guint32 context = packet_number(packet);

    count->context = find(outside->contexts_by_number, context);
    count->block = find(outside->blocks_by_number, packet_number(packet));
    return count->block && (count->context || context == 0);
}

static void read_sample(Packet *packet, CaptureCount *count)
{
    count->first = packet_number(packet);
    count->length = 1;
    count->task = packet_number(packet);
    if (count->task > PCSAMP_LABEL_OVERFLOW)
        packet_reject(packet);

    guint64 idle_periods = packet_wide_number(packet);
    count->is_idle = idle_periods != 0;
    count->weight = MAX(idle_periods, 1);
}

static void read_exact_count(Packet *packet, CaptureCount *count)
{
    count->length = packet_number(packet);
    count->weight = packet_wide_number(packet);
    count->calls = packet_wide_number(packet);
}

static void read_counts(CaptureOutside *outside, bool are_exact, Packet *packet,
                        CountHandler *handler, void *data)
{
    CaptureCount count = {.cpu = read_cpu_number(packet)};

    count.time = packet_wide_number(packet);
    count.span = are_exact ? packet_wide_number(packet) : 0;
    while (packet_has_more(packet)) {
        count.time += are_exact ? 0 : packet_wide_number(packet);

        bool is_placed = read_place(outside, packet, &count);
        (are_exact ? read_exact_count : read_sample)(packet, &count);
        if (!is_placed)
            continue;
        if (!count.length || !count.weight ||
            (guint64)count.first + count.length > count.block->length)
            packet_reject(packet);
        if (packet->malformed)
            return;
        outside->received[count.cpu] += count.weight * count.length;
        handler(data, &count);
    }
}

void capture_outside_add_packet(CaptureOutside *outside, guint32 kind, Packet *packet,
                                CountHandler *handler, void *data)
{
    switch (kind) {
    case PCSAMP_PACKET_OUTSIDE_RUN:
        read_run(outside, packet);
        break;
    case PCSAMP_PACKET_OUTSIDE_CPU:
        read_account(outside, packet);
        break;
    case PCSAMP_PACKET_PAGE:
        read_page(outside, packet);
        break;
    case PCSAMP_PACKET_BLOCK:
        read_block(outside, packet);
        break;
    case PCSAMP_PACKET_CONTEXT:
        while (packet_has_more(packet))
            read_context(outside, packet);
        break;
    case PCSAMP_PACKET_TIMED_SAMPLES:
    case PCSAMP_PACKET_COUNTS:
        read_counts(outside, kind == PCSAMP_PACKET_COUNTS, packet, handler, data);
        break;
    default:
        break;
    }
}
