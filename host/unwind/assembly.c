/* At a ret or an iret the rule is plain. From there it is carried backwards, through what each
 * instruction does to ESP and EBP. Code from which no return can be followed gets no rule, unless
 * it has started a stack of its own, and so has no caller. */
#include "unwind/assembly.h"

#include "support/search.h"

enum {
    WORD = 4,
    INTERRUPT_FRAME_BYTES = 12,
    FRAME_BYTES_MAX = 1 << 14,
    PASSES_MAX = 16
};

typedef struct {
    const Calls *calls;
    const Section *section;
    const Instruction *instructions;
    Span *spans;
    guint count;
} Assembly;

static const Span no_rule = {.kind = SPAN_UNKNOWN};

static Span before_return(bool is_interrupt)
{
    short bytes = is_interrupt ? INTERRUPT_FRAME_BYTES : WORD;

    return (Span){.kind = SPAN_RULE,
                  .rule = {.offset = bytes,
                           .base = PCSAMP_BASE_ESP,
                           .flags = is_interrupt ? PCSAMP_UNWIND_INTERRUPT : 0,
                           .eip_slot = (short)-bytes,
                           .ebp_slot = PCSAMP_NO_SLOT,
                           .esp_slot = PCSAMP_NO_SLOT,
                           .ecx_slot = PCSAMP_NO_SLOT}};
}

/* These turn the rule after an instruction into the rule before it, or return false. */

static bool undo_move(UnwindRule *rule, gint32 amount)
{
    if (rule->base == PCSAMP_BASE_ESP)
        rule->offset += CLAMP(amount, -2 * FRAME_BYTES_MAX, 2 * FRAME_BYTES_MAX);
    return ABS(rule->offset) < FRAME_BYTES_MAX;
}

static bool undo_push(UnwindRule *rule, gint32 amount, int ebp_place)
{
    gint32 place = rule->offset + rule->ebp_slot;

    if (rule->base == PCSAMP_BASE_EBP)
        return ebp_place < 0; /* it may be the very word that the rule names */
    if (rule->ebp_slot != PCSAMP_NO_SLOT && place >= 0 && place < -amount) {
        if (place != ebp_place)
            return false;
        rule->ebp_slot = PCSAMP_NO_SLOT;
    }
    return undo_move(rule, amount);
}

static bool undo_pop(UnwindRule *rule, gint32 amount, int ebp_place)
{
    if (!undo_move(rule, amount) || (ebp_place >= 0 && rule->base == PCSAMP_BASE_EBP))
        return false;
    if (ebp_place >= 0 && rule->ebp_slot == PCSAMP_NO_SLOT)
        rule->ebp_slot = (short)(ebp_place - rule->offset);
    return true;
}

static bool undo_closing(UnwindRule *rule, gint32 amount)
{
    bool is_known = undo_move(rule, amount);

    rule->base = PCSAMP_BASE_EBP;
    return is_known;
}

static bool undo(UnwindRule *rule, const StackEffect *effect)
{
    if (effect->spoils_bp && (rule->base == PCSAMP_BASE_EBP || rule->ebp_slot == PCSAMP_NO_SLOT))
        return false;
    switch (effect->change) {
    case STACK_MOVES:
        return undo_move(rule, effect->amount);
    case STACK_PUSHES:
        return undo_push(rule, effect->amount, effect->bp_place);
    case STACK_POPS:
        return undo_pop(rule, effect->amount, effect->bp_place);
    case STACK_OPENS_FRAME:
        rule->base = PCSAMP_BASE_ESP;
        return rule->ebp_slot != PCSAMP_NO_SLOT;
    case STACK_CLOSES_FRAME:
        return undo_closing(rule, effect->amount);
    case STACK_LEAVES:
        return undo_pop(rule, WORD, 0) && undo_closing(rule, 0);
    default:
        return rule->base == PCSAMP_BASE_EBP;
    }
}

/* A jump to a function elsewhere is a tail call. */
static Span at_target(const Assembly *code, guint32 target)
{
    const Span *span = bsearch(&target, code->spans, code->count, sizeof *span, compare_keys);

    if (span)
        return *span;
    return target && calls_start_function(code->calls, target) ? before_return(false) : no_rule;
}

static Span at_next(const Assembly *code, guint index)
{
    const Instruction *instruction = &code->instructions[index];
    bool has_next = index + 1 < code->count &&
                    instruction[1].address == instruction->address + instruction->size;

    return has_next ? code->spans[index + 1] : no_rule;
}

/* Then it most likely calls something that does not return. */
static bool is_last_of_routine(const Assembly *code, guint index)
{
    guint next = index + 1;

    while (next < code->count && code->instructions[next].operation == OPERATION_PADDING)
        next++;
    return next == code->count || section_symbol_at(code->section, code->spans[next].start) !=
                                      section_symbol_at(code->section, code->spans[index].start);
}

static Span before_call(const Assembly *code, guint index)
{
    Span span = at_next(code, index);
    guint32 target = (guint32)code->instructions[index].target;

    if (is_last_of_routine(code, index) || code->instructions[index].stack.change == STACK_IS_LOST)
        return no_rule;
    if (span.kind != SPAN_RULE || !target)
        return span;
    /* A call of the next instruction pushes its address. */
    gint32 amount = target == span.start ? -WORD : (gint32)calls_bytes_popped(code->calls, target);
    return undo_move(&span.rule, amount) ? span : no_rule;
}

static Span before_instruction(const Assembly *code, guint index)
{
    const Instruction *instruction = &code->instructions[index];
    Span span = at_next(code, index);

    switch (instruction->flow) {
    case FLOW_GOES_ON:
        return span.kind == SPAN_RULE && undo(&span.rule, &instruction->stack) ? span : no_rule;
    case FLOW_CALLS:
        return before_call(code, index);
    case FLOW_BRANCHES:
        return span.kind == SPAN_RULE ? span : at_target(code, (guint32)instruction->target);
    case FLOW_JUMPS:
        return at_target(code, (guint32)instruction->target);
    case FLOW_RETURNS:
    case FLOW_RETURNS_FROM_INTERRUPT:
        return before_return(instruction->flow == FLOW_RETURNS_FROM_INTERRUPT);
    default:
        return no_rule;
    }
}

/* A return address below ESP is yet to be pushed: that return is a jump in disguise. */
static bool is_rule(const Span *span)
{
    return span->kind == SPAN_RULE &&
           (span->rule.base == PCSAMP_BASE_EBP || span->rule.offset + span->rule.eip_slot >= 0);
}

/* Returns whether it found any. A jump backwards needs another pass. */
static bool carry_rules_back(Assembly *code)
{
    bool has_found = false;

    for (guint i = code->count; i-- > 0;) {
        Span found = code->spans[i].kind == SPAN_UNKNOWN ? before_instruction(code, i) : no_rule;

        if (is_rule(&found)) {
            found.start = code->spans[i].start;
            code->spans[i] = found;
            has_found = true;
        }
    }
    return has_found;
}

static bool disagree(Span a, Span b)
{
    return a.kind == SPAN_RULE && b.kind == SPAN_RULE && a.rule.base == b.rule.base &&
           a.rule.offset != b.rule.offset;
}

/* Both ways from a branch must find the same frame, and a function must start with none. */
static bool is_contradicted(const Assembly *code, guint index)
{
    const Instruction *instruction = &code->instructions[index];
    const Span *span = &code->spans[index];

    return (instruction->flow == FLOW_BRANCHES &&
            disagree(*span, at_target(code, (guint32)instruction->target))) ||
           (calls_start_function(code->calls, span->start) && span->kind == SPAN_RULE &&
            !(span->rule.flags & PCSAMP_UNWIND_INTERRUPT) && disagree(*span, before_return(false)));
}

static bool returns(Flow flow)
{
    return flow == FLOW_RETURNS || flow == FLOW_RETURNS_FROM_INTERRUPT;
}

/* Takes the routine that starts at that instruction, and returns the next one's. */
static guint review_routine(Assembly *code, guint first)
{
    const Symbol *routine = section_symbol_at(code->section, code->spans[first].start);
    guint end = first, set_up = code->count;
    bool has_way_back = false, is_wrong = false;

    for (; end < code->count && section_symbol_at(code->section, code->spans[end].start) == routine;
         end++) {
        if (code->instructions[end].stack.starts_stack)
            set_up = MIN(set_up, end);
        has_way_back |= returns(code->instructions[end].flow) ||
                        (code->spans[end].kind == SPAN_RULE &&
                         code->instructions[end].operation != OPERATION_PADDING);
        is_wrong |= is_contradicted(code, end);
    }
    for (guint i = first; i < end; i++) {
        if (is_wrong)
            code->spans[i] = (Span){.start = code->spans[i].start};
        else if (!has_way_back && i > set_up)
            code->spans[i].kind = SPAN_OUTERMOST;
    }
    return end;
}

GArray *assembly_spans(const Calls *calls, const Section *section, const GArray *instructions)
{
    GArray *spans = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Span)), instructions->len);
    Assembly code = {calls, section, (const Instruction *)instructions->data, (Span *)spans->data,
                     spans->len};

    for (guint i = 0; i < code.count; i++)
        code.spans[i].start = (guint32)code.instructions[i].address;
    for (guint pass = 0; pass < PASSES_MAX && carry_rules_back(&code); pass++)
        continue;
    for (guint first = 0; first < code.count;)
        first = review_routine(&code, first);
    return spans;
}
