#include "plugin/code/blocks.h"

#include "plugin/code/program.h"
#include "plugin/code/triggers.h"

static GHashTable *blocks, *starts, *sites, *calls;
static GHashTable *by_page; /* the low bits of a page's address to its first neighbour */

static bool are_of_one_code(const Block *a, const Block *b)
{
    return a->page == b->page && a->method == b->method && a->is_user == b->is_user;
}

static uint64_t code_of(const Block *block)
{
    return (uintptr_t)block->page + (uintptr_t)block->method;
}

static guint hash_block(gconstpointer key)
{
    const Block *block = key;

    return (guint)hash_pair(code_of(block) + block->length, block->address);
}

static gboolean blocks_are_equal(gconstpointer left, gconstpointer right)
{
    const Block *a = left, *b = right;

    return are_of_one_code(a, b) && a->address == b->address && a->end == b->end &&
           a->length == b->length && a->segment == b->segment &&
           memcmp(a->beyond, b->beyond, sizeof a->beyond) == 0 &&
           memcmp(a->offsets, b->offsets, a->length * sizeof *a->offsets) == 0;
}

static guint hash_start(gconstpointer key)
{
    const Block *block = key;

    return (guint)hash_pair(code_of(block), block->address);
}

static gboolean starts_are_equal(gconstpointer left, gconstpointer right)
{
    const Block *a = left, *b = right;

    return are_of_one_code(a, b) && a->address == b->address;
}

static guint hash_site(gconstpointer key)
{
    const Block *block = key;

    return (guint)hash_pair(code_of(block), block->end);
}

static gboolean ends_are_equal(gconstpointer left, gconstpointer right)
{
    const Block *a = left, *b = right;

    return are_of_one_code(a, b) && a->end == b->end;
}

static gboolean sites_are_equal(gconstpointer left, gconstpointer right)
{
    const Block *a = left, *b = right;

    return ends_are_equal(a, b) &&
           block_instruction(a, a->length - 1U) == block_instruction(b, b->length - 1U);
}

static Block *intern(GHashTable *table, Block *block)
{
    if (!g_hash_table_contains(table, block))
        g_hash_table_add(table, block);
    return g_hash_table_lookup(table, block);
}

static size_t size_of_block(size_t length)
{
    return sizeof(Block) + (length + 1) * sizeof(uint16_t);
}

static void find_shortcuts(Block *block)
{
    bool is_plain = block->ever_begun == block->length && block->flow <= FLOW_JUMP &&
                    !block->loads_sp && !block->ends_in_out &&
                    !(block->controls & (CONTROL_POPF | CONTROL_SS));

    block->shortcuts[0] = is_plain && block->flow != FLOW_JUMP ? block->end : NOWHERE;
    block->shortcuts[1] = is_plain && block->ends_no_call ? block->target : NOWHERE;
}

static void *page_key(uint64_t address)
{
    return GUINT_TO_POINTER((uint32_t)address / PCSAMP_PAGE_SIZE);
}

static void list_as_current(Block *block)
{
    block->triggers &= (uint16_t)~PCSAMP_TRIGGER_RENAMED;
    block->neighbour = g_hash_table_lookup(by_page, page_key(block->address));
    g_hash_table_insert(by_page, page_key(block->address), block);
}

void blocks_check_methods(const Method *method)
{
    for (uint64_t page = method->start - method->start % PCSAMP_PAGE_SIZE;
         page < (uint64_t)method->start + method->size; page += PCSAMP_PAGE_SIZE) {
        Block *next = NULL;

        g_hash_table_steal_extended(by_page, page_key(page), NULL, (void **)&next);
        for (Block *block; (block = next);) {
            next = block->neighbour;
            if ((uint32_t)block->address - method->start >= method->size ||
                block->method == method_at(block->address))
                list_as_current(block);
            else
                block->triggers |= PCSAMP_TRIGGER_RENAMED;
        }
    }
}

static void find_triggers(Block *block, const uint8_t *memory)
{
    bool begins_program =
        program_begins_at(block->address, block->offsets[block->length], block->is_user, memory);
    Triggers found = triggers_at(block->address, block->segment, memory, false);

    block->triggers = found.kinds | (begins_program ? PCSAMP_TRIGGER_BOOT : 0);
    block->only = found.kinds & PCSAMP_TRIGGERS_ONLY;
    block->function_size = found.function_size;
    block->call = found.call;
}

/* Frees the draft if there is such a block already. */
static Block *keep(Block *draft, const uint8_t *memory)
{
    unsigned start = draft->address % PCSAMP_PAGE_SIZE;

    if (!blocks) {
        blocks = g_hash_table_new(hash_block, blocks_are_equal);
        starts = g_hash_table_new(hash_start, starts_are_equal);
        calls = g_hash_table_new(hash_site, ends_are_equal);
        by_page = g_hash_table_new(NULL, NULL);
        sites = g_hash_table_new(hash_site, sites_are_equal);
    }
    draft->page = page_find(draft->address - start, memory, start,
                            MIN(start + draft->offsets[draft->length], PCSAMP_PAGE_SIZE));

    draft->method = method_at(draft->address);

    Block *block = g_hash_table_lookup(blocks, draft);
    if (block) {
        if (block->triggers & PCSAMP_TRIGGER_RENAMED)
            list_as_current(block);
        g_free(draft);
        return block;
    }
    g_hash_table_add(blocks, draft);
    draft->start = intern(starts, draft);
    draft->site = intern(sites, draft);
    if (draft->flow == FLOW_CALL)
        intern(calls, draft->site);
    find_triggers(draft, memory);
    list_as_current(draft);
    find_shortcuts(draft);
    return draft;
}

/* A segment that has been seen to have 16 bits keeps them, until its code shows otherwise. */
static unsigned recall_16_bits(const Block *block, uint64_t selector, unsigned modes)
{
    static GHashTable *segments;
    uint64_t offset = qemu_register(REGISTER_IP);
    void *segment = GSIZE_TO_POINTER((block->address - offset) << 16 | selector);

    segments = segments ?: g_hash_table_new(NULL, NULL);
    if (offset > UINT16_MAX && modes != MODE_16)
        return modes & ~(unsigned)MODE_16;
    if (modes == MODE_16)
        g_hash_table_add(segments, segment);
    else if (!(modes & MODE_16))
        g_hash_table_remove(segments, segment);
    return g_hash_table_contains(segments, segment) ? MODE_16 : modes;
}

/* No register shows whether CS has 16, 32 or 64 bits. The sizes of the instructions tell, or else
 * those of earlier blocks in that segment, or else the CPU's mode. */
static void find_mode(Block *block, unsigned modes, Flow flow)
{
    static __thread struct {
        uint64_t selector;
        unsigned modes, bits;
    } latest;
    bool is_virtual = qemu_register(REGISTER_FLAGS) & FLAGS_VIRTUAL_8086;
    bool is_protected = qemu_register(REGISTER_CR0) & CR0_PROTECTED && !is_virtual;
    bool is_long = qemu_register(REGISTER_EFER) & EFER_LONG_MODE;
    unsigned usual = is_long ? MODE_64 : is_protected ? MODE_32 : MODE_16;
    uint64_t selector = qemu_register(REGISTER_CS);

    /* 16-bit code seldom leads to wider code that is not flat. */
    if (latest.bits == 16 && latest.selector != selector && modes & MODE_16 &&
        block->address != qemu_register(REGISTER_IP))
        usual = MODE_16;
    if (qemu_has_registers())
        modes = recall_16_bits(block, selector, modes);
    if (latest.selector == selector && latest.modes & modes)
        modes &= latest.modes;
    if (qemu_has_registers())
        modes = modes & usual ? usual : is_long ? modes : modes & ~(unsigned)MODE_64;
    latest.selector = selector;
    latest.modes = flow_is_far(flow) ? ANY_MODE : modes;
    block->selector = (uint16_t)selector;
    latest.bits = block->bits = modes == MODE_16   ? 16
                                : modes == MODE_32 ? 32
                                : modes == MODE_64 ? 64
                                                   : 0;
    /* Just after CR0 is written, CS still holds a segment of real mode. */
    block->is_user = is_virtual || (is_protected && selector & SELECTOR_RING && block->bits != 16);
}

/* A program is linked for offsets in its code segment, and QEMU tells linear addresses. Those stay
 * in the segments of real mode, whose offsets would be ambiguous. */
static void find_segment(Block *block)
{
    uint64_t offset = qemu_register(REGISTER_IP);

    if (!qemu_has_registers() || block->bits == 64)
        return;
    block->segment = (block->address - offset) & UINT32_MAX;
    if (block->segment >= REAL_MODE_END && block->segment % PCSAMP_PAGE_SIZE == 0 &&
        qemu_register(REGISTER_CR0) & CR0_PROTECTED) {
        block->address = offset;
        block->segment = 0;
    }
}

static void describe_end(Block *block, const Instruction *last)
{
    block->end = block_instruction(block, block->length);
    block->flow = (uint8_t)last->flow;
    block->target = last->is_direct ? block->end + (uint64_t)last->displacement : NOWHERE;
    if (last->is_direct && block->bits != 64 && block->end <= UINT32_MAX)
        block->target &= UINT32_MAX;
    block->wraps = last->wraps;
    block->releases = last->releases;
    block->ends_in_int = last->is_int;
    block->ends_in_out = last->is_out;
    block->port = last->port;
    block->int_vector = last->vector;
    block->ends_in_breakpoint = last->is_breakpoint;
}

/* A block is left early only at an instruction that can fault, so only those and the last add to
 * the counter, each for all since the one before. The first need not even do that. */
static void count_progress(Block *block, QemuBlock *translation, unsigned first,
                           const Instruction *instructions)
{
    unsigned counted = 0;

    for (unsigned i = 0; i < block->length; i++) {
        /* QEMU 7.2 lists a last instruction that it then drops, for reaching into the next page. */
        bool next_may_be_dropped =
            i + 2 == block->length &&
            block_instruction(block, i + 1) % PCSAMP_PAGE_SIZE + PCSAMP_INSTRUCTION_MAX >
                PCSAMP_PAGE_SIZE;

        if (instructions[first + i].cannot_fault && i + 1 < block->length && !next_may_be_dropped)
            continue;
        if (counted == 0)
            block->always_begun = (uint16_t)(i + 1);
        else
            qemu_count_before(qemu_plugin_tb_get_insn(translation, first + i), i + 1 - counted);
        counted = i + 1;
    }
}

/* Without any that QEMU lists but cannot have translated. */
static unsigned count_instructions(const QemuBlock *translation)
{
    size_t length = qemu_plugin_tb_n_insns(translation);
    const QemuInstruction *first = qemu_plugin_tb_get_insn(translation, 0);
    const QemuInstruction *last = qemu_plugin_tb_get_insn(translation, length - 1);
    uint64_t distance = qemu_plugin_insn_vaddr(first) ^ qemu_plugin_insn_vaddr(last);

    if (length > 1 && (distance >= PCSAMP_PAGE_SIZE || qemu_plugin_insn_size(last) == 0))
        length--;
    return (unsigned)length;
}

static unsigned asked_at(const Block *block, unsigned instruction, const uint8_t *memory)
{
    return triggers_at(block_instruction(block, instruction), block->segment, memory, true).kinds;
}

static unsigned end_of_piece(const Block *whole, unsigned first, const uint8_t *memory)
{
    unsigned only = asked_at(whole, first, memory) & PCSAMP_TRIGGERS_ONLY;
    unsigned end = first + 1;

    while (end < whole->length && asked_at(whole, end, memory) == only)
        end++;
    return end;
}

/* Registers are right only after the last piece, so a load of the stack pointer counts there. */
static Block *cut_piece(const Block *whole, unsigned first, unsigned end)
{
    Block *piece = g_memdup2(whole, size_of_block(end - first));

    piece->address = block_instruction(whole, first);
    piece->length = (uint16_t)(end - first);
    for (unsigned i = first; i <= end; i++)
        piece->offsets[i - first] = (uint16_t)(whole->offsets[i] - whole->offsets[first]);
    piece->loads_sp &= end == whole->length;
    return piece;
}

unsigned blocks_translate(QemuBlock *translation, Block ***pieces)
{
    static Block *kept[PCSAMP_BLOCK_MAX];
    static uint8_t memory[PCSAMP_PAGE_SIZE + PCSAMP_INSTRUCTION_MAX];
    static Instruction instructions[PCSAMP_BLOCK_MAX];
    const QemuInstruction *first = qemu_plugin_tb_get_insn(translation, 0);
    const uint8_t *in_qemu = qemu_plugin_insn_haddr(first);
    unsigned length = count_instructions(translation), modes = ANY_MODE, count = 0;
    g_autofree Block *block = g_malloc0(size_of_block(length));
    unsigned start = qemu_plugin_insn_vaddr(first) % PCSAMP_PAGE_SIZE;

    memset(memory, 0, sizeof memory);
    if (in_qemu)
        memcpy(memory, in_qemu - start, PCSAMP_PAGE_SIZE);
    block->address = qemu_plugin_insn_vaddr(first);
    block->length = (uint16_t)length;
    for (unsigned i = 0; i < length; i++) {
        const QemuInstruction *instruction = qemu_plugin_tb_get_insn(translation, i);
        size_t size = MIN(qemu_plugin_insn_size(instruction), PCSAMP_INSTRUCTION_MAX);
        uint8_t *bytes = memory + start + block->offsets[i];

        qemu_copy_instruction(instruction, bytes, size);
        size = MAX(size, 1);
        block->offsets[i + 1] = (uint16_t)(block->offsets[i] + size);
        instructions[i] = decode(bytes, (unsigned)size);
        block->loads_sp |= instructions[i].sp_load == SP_LOADED;
        block->controls |= (uint8_t)instructions[i].control;
        block->takes_sp_from_bp |= instructions[i].sp_load == SP_FROM_BP;
        if (start + block->offsets[i] + PCSAMP_INSTRUCTION_MAX <= PCSAMP_PAGE_SIZE)
            modes &= instructions[i].modes;
    }
    memcpy(block->beyond, memory + PCSAMP_PAGE_SIZE, sizeof block->beyond);
    find_mode(block, modes, instructions[length - 1].flow);
    find_segment(block);
    for (unsigned i = 0, end; i < length; i = end) {
        end = end_of_piece(block, i, memory);

        Block *piece = cut_piece(block, i, end);
        describe_end(piece, &instructions[end - 1]);
        count_progress(piece, translation, i, instructions);
        kept[count++] = keep(piece, memory);
    }
    *pieces = kept;
    return count;
}

void block_note_run(Block *block, unsigned begun)
{
    unsigned start = block->address % PCSAMP_PAGE_SIZE;

    block->ever_begun = (uint16_t)CLAMP(begun, block->ever_begun, block->length);
    page_note_run(block->page, start,
                  MIN(start + block->offsets[block->ever_begun], PCSAMP_PAGE_SIZE));
    find_shortcuts(block);
}

void block_note_plain_jump(Block *block)
{
    block->ends_no_call = true;
    find_shortcuts(block);
}

/* A direct jump is otherwise taken to leave the stack as it is. */
void block_follow_load(Block *block)
{
    block->loads_sp |=
        block->flow == FLOW_JUMP && block->target != NOWHERE && block->target != block->address;
    find_shortcuts(block);
}

const Block *block_call_before(const Block *block)
{
    return g_hash_table_lookup(calls, &(Block){.page = block->page,
                                               .method = block->method,
                                               .end = block->address,
                                               .is_user = block->is_user});
}

Block *block_moved(const Block *block, uint64_t address)
{
    Block *moved = g_memdup2(block, size_of_block(block->length));
    uint64_t distance = address - block->address;
    uint8_t memory[PCSAMP_PAGE_SIZE] = {0};

    moved->address = address;
    moved->end += distance;
    if (moved->target != NOWHERE)
        moved->target += distance;
    moved->number = moved->ever_begun = 0;
    /* Triggers go by more bytes than have run. */
    qemu_read_memory(address - address % PCSAMP_PAGE_SIZE, memory, sizeof memory);
    pieces_unpack(&block->page->translated, 0, memory, NULL);
    return keep(moved, memory);
}

Block *block_renamed(const Block *block)
{
    Block *key = g_alloca(size_of_block(block->length)), *known;

    memcpy(key, block, size_of_block(block->length));
    key->method = method_at(block->address);
    known = g_hash_table_lookup(blocks, key);
    return known && !(known->triggers & PCSAMP_TRIGGER_RENAMED)
               ? known
               : block_moved(block, block->address);
}
