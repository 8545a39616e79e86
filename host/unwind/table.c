#include "unwind/table.h"

#include "object/open.h"
#include "support/messages.h"
#include "support/order.h"
#include "unwind/rules.h"
#include "x86/patterns.h"

typedef struct pcsamp_unwind_block Block;
typedef struct pcsamp_unwind_row Row;

typedef struct {
    const Section *section;
    GArray *spans;
} SectionSpans;

typedef struct {
    UnwindRule rule; /* first, so that it is the key too */
    guint uses, number;
} RuleUse;

typedef struct {
    GArray *codes;    /* of SectionSpans */
    GHashTable *uses; /* a set of RuleUse */
    GArray *blocks, *rules, *rows;
} Table;

static int compare_rules(gconstpointer left, gconstpointer right)
{
    return memcmp(left, right, sizeof(UnwindRule));
}

static gboolean rules_equal(gconstpointer left, gconstpointer right)
{
    return compare_rules(left, right) == 0;
}

static guint hash_rule(gconstpointer key)
{
    const UnwindRule *rule = key;
    return (guint)rule->offset * 31 + (guint)rule->ebp_slot;
}

static RuleUse *use_of(Table *table, const UnwindRule *rule)
{
    RuleUse *use = g_hash_table_lookup(table->uses, rule);

    if (!use) {
        use = g_new0(RuleUse, 1);
        use->rule = *rule;
        g_hash_table_add(table->uses, use);
    }
    return use;
}

static bool is_taken(const Table *table, const Section *section)
{
    for (guint i = 0; i < table->codes->len; i++) {
        const Section *other = g_array_index(table->codes, SectionSpans, i).section;
        if (section->address - other->address < other->size ||
            other->address - section->address < section->size)
            return true;
    }
    return false;
}

/* Overlays get no rules, since the target does not know which of them is in the window. */
static void add_program(Table *table, const Program *program)
{
    Rules *rules = rules_open(program);

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        if (!section->is_code || !section->bytes || !section->size || section->is_overlay ||
            is_taken(table, section))
            continue;

        SectionSpans code = {section, rules_spans(rules, section)};
        g_array_append_val(table->codes, code);
        for (const Span *span = (Span *)code.spans->data;
             span < &g_array_index(code.spans, Span, code.spans->len); span++)
            if (span->kind == SPAN_RULE)
                use_of(table, &span->rule)->uses++;
    }
    rules_close(rules);
}

static int most_used_first(gconstpointer left, gconstpointer right)
{
    const RuleUse *a = left, *b = right;
    return a->uses != b->uses ? (a->uses < b->uses ? 1 : -1) : compare_rules(a, b);
}

/* The target caches only the low numbers. Rules beyond the last number are left out. */
static void number_rules(Table *table)
{
    const UnwindRule fixed[] = {[PCSAMP_RULE_FRAME] = PCSAMP_FRAME_RULE,
                                [PCSAMP_RULE_NONE] = {0},
                                [PCSAMP_RULE_OUTERMOST] = {0}};
    g_autoptr(GList) uses = g_list_sort(g_hash_table_get_keys(table->uses), most_used_first);

    g_array_append_vals(table->rules, fixed, G_N_ELEMENTS(fixed));
    for (const GList *item = uses; item; item = item->next) {
        RuleUse *use = item->data;

        if (rules_equal(&use->rule, &fixed[PCSAMP_RULE_FRAME])) {
            use->number = PCSAMP_RULE_FRAME;
        } else if (table->rules->len == PCSAMP_UNWIND_RULE_MAX) {
            use->number = PCSAMP_RULE_NONE;
        } else {
            use->number = table->rules->len;
            g_array_append_val(table->rules, use->rule);
        }
    }
}

static guint number_of(Table *table, const Span *span)
{
    if (span->kind == SPAN_RULE)
        return use_of(table, &span->rule)->number;
    return span->kind == SPAN_OUTERMOST ? PCSAMP_RULE_OUTERMOST : PCSAMP_RULE_NONE;
}

/* Takes spans from the first for as long as they begin within a block's reach, and returns the
 * first that is left. Blocks thus begin at instructions, as their check needs. */
static const Span *add_block(Table *table, const Section *section, const Span *first,
                             const Span *end)
{
    const guint8 *code = section->bytes + (first->start - section->address);
    Block block = {.start = first->start, .first_row = table->rows->len};
    const Span *span = first;

    for (; span < end && span->start - block.start < PCSAMP_UNWIND_BLOCK_BYTES; span++) {
        guint32 offset = span->start - block.start;
        guint32 growth =
            span > first ? (guint32)span->rule.offset - (guint32)span[-1].rule.offset : 0;
        Row row = {(guint16)offset, number_of(table, span) % PCSAMP_UNWIND_RULE_MAX,
                   final_esp_adjustment(code, offset, growth) % 8};
        g_array_append_val(table->rows, row);
    }
    block.size =
        (span < end ? span->start : (guint32)section->address + section->size) - block.start;
    block.row_count = table->rows->len - block.first_row;
    block.check = pcsamp_unwind_check(code, &g_array_index(table->rows, Row, block.first_row),
                                      block.row_count);
    g_array_append_val(table->blocks, block);
    return span;
}

static int by_address(gconstpointer left, gconstpointer right)
{
    const SectionSpans *a = left, *b = right;

    return compare_numbers(a->section->address, b->section->address);
}

static bool add_blocks(Table *table, GError **error)
{
    g_array_sort(table->codes, by_address);
    for (guint i = 0; i < table->codes->len; i++) {
        const SectionSpans *code = &g_array_index(table->codes, SectionSpans, i);
        const Span *span = (Span *)code->spans->data, *end = span + code->spans->len;

        while (span < end)
            span = add_block(table, code->section, span, end);
    }
    if (table->blocks->len > PCSAMP_UNWIND_BLOCK_MAX) {
        g_set_error(error, PCSAMP_ERROR, 0,
                    "the code is in %u sections or 64 KiB pieces, and an unwind table holds %d; "
                    "gather *(.text*) into one section in the linker script",
                    table->blocks->len, PCSAMP_UNWIND_BLOCK_MAX);
        return false;
    }
    return true;
}

static GBytes *serialize(const Table *table)
{
    const struct pcsamp_unwind_header header = {PCSAMP_UNWIND_MAGIC, table->blocks->len,
                                                table->rules->len, table->rows->len};
    GArray *parts[] = {table->blocks, table->rules, table->rows};
    GByteArray *bytes = g_byte_array_new();

    g_byte_array_append(bytes, (const guint8 *)&header, sizeof header);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_byte_array_append(bytes, (const guint8 *)parts[i]->data,
                            parts[i]->len * g_array_get_element_size(parts[i]));
    return g_byte_array_free_to_bytes(bytes);
}

static void clear_code(gpointer code)
{
    g_array_unref(((SectionSpans *)code)->spans);
}

GBytes *unwind_table_for(const char *const *programs, GError **error)
{
    g_autoslist(Program) opened = NULL;
    g_autoptr(GHashTable) uses = g_hash_table_new_full(hash_rule, rules_equal, g_free, NULL);
    g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(SectionSpans));
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(UnwindRule));
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    Table table = {codes, uses, blocks, rules, rows};

    g_array_set_clear_func(codes, clear_code);
    for (; *programs; programs++) {
        Program *program = program_open(*programs, error);

        if (!program)
            return NULL;
        opened = g_slist_prepend(opened, program);
        if (program->architecture != &architecture_i386) {
            reject_program(program, error,
                           "it is a 64-bit program, not an i386 program; build it with -m32");
            return NULL;
        }
        if (program->elf)
            add_program(&table, program);
    }
    number_rules(&table);
    return add_blocks(&table, error) ? serialize(&table) : NULL;
}

bool unwind_table_has_rules(GBytes *table)
{
    gsize size;
    const struct pcsamp_unwind_header *header = g_bytes_get_data(table, &size);
    const Row *end = (const Row *)((const char *)header + size);

    return pcsamp_unwind_finds_callers(end - header->row_count, header->row_count);
}
