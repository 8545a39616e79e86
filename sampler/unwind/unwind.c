/* step() takes any frame and checks everything. The hurry_ loops take runs of the common kinds of
 * frame in a few instructions each, and stop at whatever needs more thought. */
#include "unwind/unwind.h"

#include "unwind/unwind_table.h"
#include "unwind/unwind_walk.h"
#include "x86/memory.h"

/* A loop has all the registers to itself in a function of its own. */
#define OUT_OF_LINE __attribute__((noinline))
/* Keeps the compiler from carrying a pointer beside this index, and counting twice. */
#define OPAQUE(index)     __asm__("" : "+r"(index))
#define RARELY(condition) __builtin_expect(condition, 0)

enum {
    NO_TABLE = -1,
    SELECTOR_RING = 3,
    SCRATCH_REGISTERS = 3,
    FRAME_BYTES_MAX = 8 << 20, /* further than this, a stray pointer could reach a device */

    OPCODE_PUSH_EBP = 0x55,
    OPCODE_RET = 0xc3,
    OPCODE_RET_POPPING = 0xc2,
    OPCODES_MOV_ESP_EBP = 0xe589,
    OPCODES_MOV_ESP_EBP_INTEL = 0xec8b
};

static const struct pcsamp_unwind_rule frame_rule = PCSAMP_FRAME_RULE;

unsigned pcsamp_unwind_prepare(const void *table, const void *stack_low, const void *stack_high)
{
    pcsamp_walk_set_bounds(stack_low, stack_high);
    pcsamp_memory_prepare();
    return pcsamp_unwind_table_open(table);
}

static inline pcsamp_word plus(pcsamp_word address, int offset)
{
    return address + (pcsamp_word)offset;
}

static inline int restore(struct walk *walk, pcsamp_word cfa, short slot, pcsamp_word *value)
{
    return slot == PCSAMP_NO_SLOT || load(walk, plus(cfa, slot), value);
}

static inline int is_further_up(const struct walk *walk, pcsamp_word address)
{
    return address > walk->esp && address - walk->esp <= FRAME_BYTES_MAX;
}

/* The kernel's part of a stack ends where it was entered from ring 3. */
static inline int cross_interrupt(struct walk *walk, const struct pcsamp_unwind_rule *rule,
                                  pcsamp_word cfa)
{
    pcsamp_word cs_slot = plus(cfa, rule->eip_slot) + 4;
    pcsamp_word ecx_slot = plus(cfa, rule->ecx_slot);

    if (!reach(walk, cs_slot) || word_at(cs_slot) & SELECTOR_RING)
        return 0;
    walk->caller++;
    /* Before a stub has saved ECX, and after it has restored it, the register itself has it. */
    if (rule->ecx_slot == PCSAMP_NO_SLOT) {
        walk->scratch_count = walk->scratch_count != 0;
        return 1;
    }
    walk->scratch = (const pcsamp_word *)ecx_slot;
    walk->scratch_count = 1;
    return reach(walk, ecx_slot);
}

/* Moves to the caller's frame and stores the caller. Returns 0 when the walk is over. */
static inline int step(struct walk *walk, const struct pcsamp_unwind_rule *rule)
{
    pcsamp_word cfa = rule->base == PCSAMP_BASE_ESP   ? walk->esp
                      : rule->base == PCSAMP_BASE_EBP ? walk->ebp
                                                      : walk->scratch[rule->base];

    cfa += (pcsamp_word)rule->offset;
    if (rule->flags & PCSAMP_UNWIND_INDIRECT) {
        if (!is_further_up(walk, cfa + 4))
            return stop(walk, PCSAMP_SAMPLE_CORRUPT);
        if (!load(walk, cfa, &cfa))
            return 0;
    } else if (rule->base == PCSAMP_BASE_EBP && !is_further_up(walk, cfa) &&
               !(rule->flags & PCSAMP_UNWIND_INTERRUPT)) {
        return stop(walk, PCSAMP_SAMPLE_CORRUPT);
    }
    walk->esp = cfa;
    if (!(rule->flags & PCSAMP_UNWIND_INTERRUPT))
        walk->scratch_count = 0;
    if (!(rule->flags & PCSAMP_UNWIND_EBP_AT_EBP
              ? load(walk, walk->ebp, &walk->ebp)
              : restore(walk, cfa, rule->ebp_slot, &walk->ebp)) ||
        !restore(walk, cfa, rule->eip_slot, &walk->caller) ||
        !restore(walk, cfa, rule->esp_slot, &walk->esp) ||
        (rule->flags & PCSAMP_UNWIND_INTERRUPT && !cross_interrupt(walk, rule, cfa)))
        return 0;
    /* This is how some threads begin, and how some overruns leave a frame. */
    if (walk->caller == 0)
        return stop(walk, PCSAMP_SAMPLE_APPROXIMATE);
    if (walk->next == walk->end)
        return stop(walk, PCSAMP_SAMPLE_CUT);
    *walk->next++ = walk->caller;
    return 1;
}

/* Follows EBP upwards, to callers that have this rule, and leaves the last frame to step().
 * An odd EBP finds no such caller; without a table, it has to be looked for. */
static inline __attribute__((always_inline)) void hurry_through_frames(struct walk *walk, int rule)
{
    pcsamp_word frame = walk->ebp, limit = walk->last - 3, *end = walk->end;
    int index = (int)(walk->next - end);

    if (index == 0 || walk->esp < walk->first || frame < walk->esp || frame >= walk->last ||
        frame % 4)
        return;
    do {
        pcsamp_word caller = word_at(frame + 4), below = frame;
        if (RARELY(rule == NO_TABLE ? caller == 0 : cached_rule(caller) != (pcsamp_word)rule))
            break;
        end[index] = caller;
        frame = word_at(below);
        if (RARELY(frame <= below) || RARELY(frame >= limit) ||
            RARELY(rule == NO_TABLE && frame % 4)) {
            frame = below;
            break;
        }
        OPAQUE(index);
    } while (++index != 0);
    OPAQUE(index);
    walk->next = end + index;
    walk->esp = walk->ebp = frame;
}

OUT_OF_LINE static void hurry_through_known_frames(struct walk *walk)
{
    hurry_through_frames(walk, PCSAMP_RULE_FRAME);
}

OUT_OF_LINE static void hurry_through_guessed_frames(struct walk *walk, int has_table)
{
    if (has_table)
        hurry_through_frames(walk, PCSAMP_RULE_NONE);
    else
        hurry_through_frames(walk, NO_TABLE);
}

OUT_OF_LINE static void hurry_without_frames(struct walk *walk)
{
    pcsamp_word caller = walk->caller, esp = walk->esp, number;
    pcsamp_word *next = walk->next;

    if (esp < walk->first || esp % 4)
        return;
    while (next != walk->end && esp <= walk->last &&
           (number = cached_rule(caller)) < UNWIND_CACHE_ENTRIES) {
        const struct pcsamp_unwind_rule *rule = &pcsamp_unwind_rules[number];
        pcsamp_word cfa = esp + (pcsamp_word)rule->offset;

        if (!(rule->flags & PCSAMP_UNWIND_FRAMELESS) || cfa - 4 - esp > walk->last - esp ||
            word_at(cfa - 4) == 0)
            break;
        if (rule->ebp_slot != PCSAMP_NO_SLOT)
            walk->ebp = word_at(plus(cfa, rule->ebp_slot));
        *next++ = caller = word_at(cfa - 4);
        esp = cfa;
        walk->scratch_count = 0;
    }
    walk->next = next;
    walk->caller = caller;
    walk->esp = esp;
}

/* With no rule, the instruction at the PC still tells if EBP is not yet, or no longer, this
 * function's own. Then it is the caller's, and the return address is at the top of the stack. */
static inline const struct pcsamp_unwind_rule *guess_from_code(pcsamp_word pc)
{
    static const struct pcsamp_unwind_rule nothing_pushed = {
        4, PCSAMP_BASE_ESP, 0, -4, PCSAMP_NO_SLOT, PCSAMP_NO_SLOT, PCSAMP_NO_SLOT, 0};
    static const struct pcsamp_unwind_rule ebp_pushed = {
        8, PCSAMP_BASE_ESP, 0, -4, PCSAMP_NO_SLOT, PCSAMP_NO_SLOT, PCSAMP_NO_SLOT, 0};
    const unsigned char *code = (const unsigned char *)pc;

    if (pcsamp_memory_lookup(pc) != PCSAMP_MAPPED)
        return &frame_rule;
    if (code[0] == OPCODE_PUSH_EBP || code[0] == OPCODE_RET || code[0] == OPCODE_RET_POPPING)
        return &nothing_pushed;

    int opcodes = (pc + 1) % PAGE_BYTES ? code[0] | code[1] << 8 : 0;
    return opcodes == OPCODES_MOV_ESP_EBP || opcodes == OPCODES_MOV_ESP_EBP_INTEL ? &ebp_pushed
                                                                                  : &frame_rule;
}

/* A null EBP is how a chain of frames ends; so is one that a system call brought from ring 3. */
static inline int chain_has_ended(const struct walk *walk)
{
    return walk->ebp == 0 ||
           (!is_further_up(walk, walk->ebp + 8) && pcsamp_memory_is_user(walk->ebp) &&
            !pcsamp_memory_is_user(walk->esp));
}

static inline pcsamp_word rule_number(pcsamp_word caller)
{
    pcsamp_word number = cached_rule(caller);

    return number < UNWIND_CACHE_ENTRIES ? number : pcsamp_unwind_table_search(caller);
}

/* The rule for the walk's frame, or null if it has no caller. */
static inline const struct pcsamp_unwind_rule *choose_rule(struct walk *walk, int has_table,
                                                           const pcsamp_word *callers)
{
    if (has_table) {
        pcsamp_word number = rule_number(walk->caller);

        if (pcsamp_unwind_rules[number].flags & PCSAMP_UNWIND_FRAMELESS) {
            hurry_without_frames(walk);
            number = rule_number(walk->caller);
        }
        if (number == PCSAMP_RULE_OUTERMOST)
            return 0;
        if (number == PCSAMP_RULE_FRAME)
            hurry_through_known_frames(walk);

        const struct pcsamp_unwind_rule *rule = &pcsamp_unwind_rules[number];
        if (number != PCSAMP_RULE_NONE &&
            (rule->base >= PCSAMP_BASE_ESP || rule->base < walk->scratch_count))
            return rule;
    }
    walk->flags |= PCSAMP_SAMPLE_APPROXIMATE;
    if (walk->next == callers) {
        const struct pcsamp_unwind_rule *rule = guess_from_code(walk->caller - 1);
        if (rule != &frame_rule)
            return rule;
    }
    hurry_through_guessed_frames(walk, has_table);
    return chain_has_ended(walk) ? 0 : &frame_rule;
}

void pcsamp_unwind(const struct pcsamp_interrupted *interrupted, struct pcsamp_record *record,
                   pcsamp_word *callers)
{
    int has_table = pcsamp_unwind_rules && !(interrupted->cs & SELECTOR_RING);
    const struct pcsamp_unwind_rule *rule;
    struct walk walk = {
        .caller = interrupted->eip + 1,
        .esp = interrupted->esp,
        .ebp = interrupted->ebp,
        .first = 0,
        .last = 0,
        .next = callers,
        .end = callers + record->depth,
        .scratch = interrupted->scratch,
        .flags = record->flags,
        .scratch_count = interrupted->scratch ? SCRATCH_REGISTERS : 0,
    };

    /* The page that holds these registers, on the stack as a rule, must be there. */
    trust_page(&walk, (pcsamp_word)interrupted);
    while ((rule = choose_rule(&walk, has_table, callers)) && step(&walk, rule))
        ;
    record->depth = (unsigned short)(walk.next - callers);
    record->flags = walk.flags;
}
