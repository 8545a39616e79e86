/* libdw gives the rules. Its own walk is not used: that takes a file for one range of addresses,
 * which a kernel's is not, and does not tell a walk that failed from one that ended. */
#include "gdb/backtrace.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

enum {
    LINE_BYTES = 1024,        /* read at a time; it divides a page */
    STACK_BYTES_MAX = 1 << 20 /* a wild pointer must not lead to a device's registers */
};

typedef struct {
    Address pc; /* in a caller, the return address less one */
    Address stack_pointer, frame_pointer;
} Frame;

typedef enum {
    STEP_BY_RULE,
    STEP_BY_FRAME_POINTER,
    STEP_AT_ROOT,
    STEP_AT_LIKELY_ROOT, /* there is no rule, and the frame pointer is null */
    STEP_FAILED
} Step;

struct Backtracer {
    Gdb *gdb;
    const Program *program;
    Address offset;
    const Symbol *entry; /* or NULL */
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame, *debug_frame; /* either may be NULL */

    /* The walk in progress. */
    const GuestCpu *cpu;
    bool has_line;
    Address line_address;
    guint8 line[LINE_BYTES];
};

static guint word_bytes(const Backtracer *tracer)
{
    return tracer->cpu->architecture->bits / 8;
}

static bool read_stack(Backtracer *tracer, Address address, Address *word)
{
    Address offset = address % LINE_BYTES;

    /* In an epilogue, a rule can name a slot that has just been popped. */
    if (address % word_bytes(tracer) ||
        address + LINE_BYTES - tracer->cpu->stack_pointer > STACK_BYTES_MAX)
        return false;
    if (!tracer->has_line || tracer->line_address != address - offset) {
        tracer->line_address = address - offset;
        tracer->has_line = gdb_read(tracer->gdb, address - offset, tracer->line, LINE_BYTES);
    }
    *word = 0;
    memcpy(word, tracer->line + offset, word_bytes(tracer));
    *word = GUINT64_FROM_LE(*word);
    return tracer->has_line;
}

static bool read_register(const Backtracer *tracer, const Frame *frame, Dwarf_Word number,
                          Address *value)
{
    const Architecture *architecture = tracer->cpu->architecture;
    bool is_stack_pointer = number == architecture->dwarf_stack_pointer;

    *value = is_stack_pointer ? frame->stack_pointer : frame->frame_pointer;
    return is_stack_pointer || number == architecture->dwarf_frame_pointer;
}

/* As much of DWARF's expressions as compilers use for these three registers. */
static bool evaluate(Backtracer *tracer, const Frame *frame, Address cfa, const Dwarf_Op *ops,
                     size_t count, Address *value)
{
    bool is_known = count > 0;

    *value = 0;
    for (const Dwarf_Op *op = ops; is_known && op < ops + count; op++) {
        if (op->atom == DW_OP_call_frame_cfa) {
            *value = cfa;
        } else if (op->atom == DW_OP_plus_uconst) {
            *value += op->number;
        } else if (op->atom == DW_OP_deref) {
            is_known = read_stack(tracer, *value, value);
        } else if (op->atom == DW_OP_bregx) {
            is_known = read_register(tracer, frame, op->number, value);
            *value += op->number2;
        } else {
            is_known = read_register(tracer, frame, (Dwarf_Word)op->atom - DW_OP_breg0, value);
            *value += op->number;
        }
        *value &= tracer->cpu->architecture->last_address;
    }
    return is_known;
}

static Step step_by_rule(Backtracer *tracer, Dwarf_Frame *rule, Frame *frame)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    Address slot;
    Frame caller = *frame;

    if (dwarf_frame_cfa(rule, &ops, &count) != 0 ||
        !evaluate(tracer, frame, 0, ops, count, &caller.stack_pointer) ||
        dwarf_frame_register(rule, dwarf_frame_info(rule, NULL, NULL, NULL), room, &ops, &count))
        return STEP_FAILED;
    if (count == 0)
        return STEP_AT_ROOT;
    if (!evaluate(tracer, frame, caller.stack_pointer, ops, count, &slot) ||
        !read_stack(tracer, slot, &caller.pc) ||
        dwarf_frame_register(rule, (int)tracer->cpu->architecture->dwarf_frame_pointer, room, &ops,
                             &count))
        return STEP_FAILED;
    if (count > 0 && !(evaluate(tracer, frame, caller.stack_pointer, ops, count, &slot) &&
                       read_stack(tracer, slot, &caller.frame_pointer)))
        return STEP_FAILED;
    *frame = caller;
    return STEP_BY_RULE;
}

static Step step_by_frame_pointer(Backtracer *tracer, Frame *frame)
{
    Address base = frame->frame_pointer, word = word_bytes(tracer);

    if (base == 0)
        return STEP_AT_LIKELY_ROOT;
    if (base < frame->stack_pointer || !read_stack(tracer, base, &frame->frame_pointer) ||
        !read_stack(tracer, base + word, &frame->pc))
        return STEP_FAILED;
    frame->stack_pointer = base + 2 * word;
    return STEP_BY_FRAME_POINTER;
}

/* We have no file for a user program, so there any address may be a caller. */
static bool can_be_caller(const Backtracer *tracer, Address address)
{
    const Section *section = program_section_at(tracer->program, address - tracer->offset);

    if (!address_fits_32_bits(tracer->cpu->architecture, address))
        return false; /* a sample has no room for it */
    return tracer->cpu->is_in_user_mode || (section && section->is_code);
}

static Step step_to_caller(Backtracer *tracer, Frame *frame)
{
    g_autofree Dwarf_Frame *rule = NULL;
    Address linked = frame->pc - tracer->offset;

    if (tracer->entry && program_symbol_at(tracer->program, linked) == tracer->entry)
        return STEP_AT_ROOT;

    bool has_rule = dwarf_cfi_addrframe(tracer->eh_frame, linked, &rule) == 0 ||
                    dwarf_cfi_addrframe(tracer->debug_frame, linked, &rule) == 0;
    Step step = has_rule ? step_by_rule(tracer, rule, frame) : step_by_frame_pointer(tracer, frame);

    if (step != STEP_BY_RULE && step != STEP_BY_FRAME_POINTER)
        return step;
    /* A task's first function is given 0 or -1 to return to. */
    if (frame->pc == 0 || frame->pc == tracer->cpu->architecture->last_address)
        return STEP_AT_LIKELY_ROOT;
    return can_be_caller(tracer, --frame->pc) ? step : STEP_FAILED;
}

void backtrace_cpu(Backtracer *tracer, const GuestCpu *cpu, guint depth, CaptureSample *sample)
{
    Frame frame = {cpu->pc, cpu->stack_pointer, cpu->frame_pointer};
    Address innermost_first[PCSAMP_DEPTH_MAX];
    guint count = 0, flags = 0;
    Step step = STEP_FAILED;

    tracer->cpu = cpu;
    tracer->has_line = false;
    while (!cpu->is_8086 && (step = step_to_caller(tracer, &frame)) < STEP_AT_ROOT) {
        if (count == MIN(depth, PCSAMP_DEPTH_MAX)) {
            flags |= PCSAMP_SAMPLE_CUT;
            break;
        }
        if (step == STEP_BY_FRAME_POINTER)
            flags |= PCSAMP_SAMPLE_APPROXIMATE;
        innermost_first[count++] = frame.pc + 1;
    }
    if (step == STEP_AT_LIKELY_ROOT)
        flags |= PCSAMP_SAMPLE_APPROXIMATE;
    else if (step == STEP_FAILED)
        flags |= PCSAMP_SAMPLE_CORRUPT;

    sample->fields[PCSAMP_FIELD_FLAGS] |= flags;
    sample->depth = count;
    for (guint i = 0; i < count; i++)
        sample->callers[i] = (guint32)innermost_first[count - 1 - i];
}

Backtracer *backtracer_new(Gdb *gdb, const Program *program)
{
    Backtracer *tracer = g_new(Backtracer, 1);
    GElf_Ehdr header;

    *tracer = (Backtracer){.gdb = gdb, .program = program};
    if (program->elf && gelf_getehdr(program->elf, &header)) {
        tracer->entry = program_symbol_at(program, header.e_entry);
        tracer->dwarf = dwarf_begin_elf(program->debug_elf, DWARF_C_READ, NULL);
        tracer->eh_frame = dwarf_getcfi_elf(program->elf);
        tracer->debug_frame = dwarf_getcfi(tracer->dwarf);
    }
    return tracer;
}

void backtracer_set_offset(Backtracer *tracer, Address offset)
{
    tracer->offset = offset;
}

void backtracer_free(Backtracer *tracer)
{
    dwarf_cfi_end(tracer->eh_frame);
    dwarf_end(tracer->dwarf);
    g_free(tracer);
}
