/* Kernels need have neither CFI nor frame pointers, so the callers come from a scan of the stack. A
 * word counts as a return address only if the call before it leads to where the callee stands; a
 * call or jump through a pointer is believed if there is nothing better.
 * Exceptions often share their code with interrupts and system calls, so a gate counts only if the
 * numbers that its stub pushes lie on the stack, under a trap frame. */
#include "qemu/stack_scan.h"
#include "names/source_frames.h"
#include "x86/patterns.h"

enum {
    STACK_BYTES = 16384,
    INSTRUCTION_BYTES = 15,
    CALL_BYTES_MAX = 7,
    SEARCHED_INSTRUCTIONS = 4096,
    SHORT_PATH = 16, /* instructions, of a stub or an endless loop */
    FLAGS_FIXED_BITS = (int)0xffc0802a,
    FLAGS_FIXED_VALUE = 2
};

enum {
    VECTOR_NMI = 2,
    VECTOR_BIOS_IRQS = 8, /* eight of them, until the PIC is told otherwise */
    EXCEPTIONS = 32,
    VECTORS = 256,
    HAVE_ERROR_CODE = 0x60227d00, /* a bit for each vector */
    GATE_PRESENT = 0x80,
    GATE_TYPE = 0x0f,
    GATE_TASK = 5
};

typedef struct {
    const CpuState *cpu;
    const Program *program;
    GByteArray *stack, *idt;
    guint32 irq_vectors; /* a bit for each of the exceptions' vectors that an IRQ comes by */
    /* The frame in hand: its instruction, and its first word of the stack. */
    Address place;
    guint top;
} Walk;

Instruction instruction_at(const Program *program, Address address, guint bits)
{
    const Section *code = program_section_at(program, address);

    if (!code || !code->is_code || !code->bytes)
        return (Instruction){.flow = FLOW_IS_LOST};

    guint32 offset = (guint32)(address - code->address);
    return decode_instruction(code->bytes + offset, MIN(code->size - offset, INSTRUCTION_BYTES),
                              address, bits);
}

/* Moves to the next instruction, if there can be only one. */
static bool step(const Program *program, Instruction *instruction)
{
    bool jumps = instruction->flow == FLOW_JUMPS && instruction->has_target;

    if (instruction->flow != FLOW_GOES_ON && !jumps)
        return false;
    *instruction = instruction_at(
        program, jumps ? instruction->target : instruction->address + instruction->size,
        instruction->bits);
    return true;
}

bool cpu_spins_for_ever(const CpuState *cpu, const Program *program)
{
    Instruction instruction = instruction_at(program, cpu->pc, cpu->bits);

    for (int i = 0; i < SHORT_PATH && step(program, &instruction); i++)
        if (instruction.address == cpu->pc)
            return true;
    return false;
}

/* A call that never returns may be the last instruction of its function. */
static bool falls_through(const Program *program, const Instruction *instruction)
{
    Address next = instruction->address + instruction->size;
    const Symbol *symbol = program_symbol_at(program, next);

    return !ends_flow(instruction) && symbol &&
           !(symbol->address == next && symbol->is_function &&
             (instruction->flow == FLOW_CALLS || instruction->operation == OPERATION_PADDING));
}

/* Whether code that is entered there can come to the frame's place without a call. */
static bool leads_to_place(const Walk *walk, Address entry, bool through_pointers)
{
    const Program *program = walk->program;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Address));

    g_array_append_val(pending, entry);
    for (guint i = 0; i < MIN(pending->len, SEARCHED_INSTRUCTIONS); i++) {
        Address address = g_array_index(pending, Address, i);
        Instruction instruction = instruction_at(program, address, walk->cpu->bits);
        const Symbol *symbol = program_symbol_at(program, address);

        if (address == walk->place || (symbol && !symbol->is_label && symbol->address == address &&
                                       symbol == program_symbol_at(program, walk->place)))
            return true;
        if (through_pointers && instruction.flow == FLOW_JUMPS && !instruction.has_target)
            return true;
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(address)))
            continue;
        if (instruction.has_target && instruction.flow != FLOW_CALLS)
            g_array_append_val(pending, instruction.target);
        if (falls_through(program, &instruction))
            g_array_append_vals(pending, &(Address){address + instruction.size}, 1);
    }
    return false;
}

static guint stack_depth(const Walk *walk)
{
    return walk->stack->len / (walk->cpu->bits / 8);
}

/* 0 beyond what was read. */
static guint64 stack_word(const Walk *walk, guint index)
{
    gsize size = walk->cpu->bits / 8;
    guint64 word = 0;

    if (index < stack_depth(walk))
        memcpy(&word, walk->stack->data + index * size, size);
    return GUINT64_FROM_LE(word);
}

/* Moves on to the caller, and returns its call. The size of that is 0 if there is none. */
static Instruction find_caller(Walk *walk, bool through_pointers)
{
    for (guint i = walk->top; i < stack_depth(walk); i++)
        for (guint size = 2; size <= CALL_BYTES_MAX; size++) {
            Instruction call =
                instruction_at(walk->program, stack_word(walk, i) - size, walk->cpu->bits);

            if (call.flow != FLOW_CALLS || call.size != size ||
                !(call.has_target ? leads_to_place(walk, call.target, through_pointers)
                                  : through_pointers))
                continue;
            walk->place = call.address;
            walk->top = i + 1;
            return call;
        }
    return (Instruction){0};
}

static bool is_trap_frame(const Walk *walk, guint index, guint kernel_code)
{
    guint64 selector = stack_word(walk, index + 1), flags = stack_word(walk, index + 2);

    return selector <= G_MAXUINT16 && (selector == kernel_code || selector % 4 != 0) &&
           (flags & (guint64)(gint64)FLAGS_FIXED_BITS) == FLAGS_FIXED_VALUE;
}

static bool stub_has_pushed(const Walk *walk, guint vector, Address entry, guint selector)
{
    Instruction instruction = instruction_at(walk->program, entry, walk->cpu->bits);
    guint error_words = vector < EXCEPTIONS && HAVE_ERROR_CODE >> vector & 1, count = 0;
    guint32 numbers[SHORT_PATH];

    for (int i = 0; i < SHORT_PATH; i++) {
        if (instruction.stack.starts_stack &&
            instruction.stack.change == STACK_IS_LOST) /* it leaves the frame behind */
            return program_symbol_at(walk->program, instruction.address) ==
                   program_symbol_at(walk->program, walk->place);
        if (pushes_number(&instruction, &numbers[count]))
            count++;
        else if (instruction.stack.change != STACK_MOVES || instruction.stack.amount != 0)
            break;
        if (!step(walk->program, &instruction))
            break;
    }
    for (guint end = walk->top + count; end < stack_depth(walk); end++) {
        guint found = 0;

        while (found < count && (guint32)stack_word(walk, end - 1 - found) == numbers[found])
            found++;
        if (found == count && is_trap_frame(walk, end + error_words, selector))
            return true;
    }
    return false;
}

/* The gate's handler, if the frame in hand may have been entered through it; or 0. */
static Address entered_by(const Walk *walk, guint vector)
{
    struct {
        guint16 low, selector;
        guint8 stack, type;
        guint16 middle;
        guint32 high, reserved;
    } gate = {0};
    gsize size = walk->cpu->bits / 4;

    if ((vector + 1) * size <= walk->idt->len)
        memcpy(&gate, walk->idt->data + vector * size, size);
    if (!(gate.type & GATE_PRESENT))
        return 0;
    if ((gate.type & GATE_TYPE) == GATE_TASK)
        return gate.selector == walk->cpu->task ? gate.selector : 0;

    Address entry = gate.low | (Address)gate.middle << 16 | (Address)gate.high << 32;
    return stub_has_pushed(walk, vector, entry, gate.selector) && leads_to_place(walk, entry, false)
               ? entry
               : 0;
}

/* One handler for all vectors serves what the kernel did not expect, so that counts too. */
static Ending find_exception(const Walk *walk)
{
    Ending ending = {0};
    Address handler = 0;

    for (guint vector = 0; vector < VECTORS && (handler || vector < EXCEPTIONS); vector++) {
        Address entry = vector == VECTOR_NMI ? 0 : entered_by(walk, vector);

        if (entry && vector < EXCEPTIONS && !(walk->irq_vectors >> vector & 1)) {
            ending = (Ending){.kind = ENDED_IN_HANDLER, .value = handler ? -1 : (int)vector};
            handler = entry;
        } else if (entry && handler && entry != handler) {
            return (Ending){0};
        }
    }
    return ending;
}

static guint32 find_irq_vectors(Monitor *monitor)
{
    g_autofree char *answer = monitor_ask(monitor, "info pic");
    const char *first = strstr(answer, "pic0: irr="); /* and not ioapic0 */

    if (!first || monitor_number_after(first, "irq_base=") != VECTOR_BIOS_IRQS)
        return 0;
    /* IRQ0 may come by the double fault's vector. The others are too rare to doubt a fault for. */
    return monitor_number_after(first, "isr=") & 1 || !(monitor_number_after(first, "imr=") & 1)
               ? 1 << VECTOR_BIOS_IRQS
               : 0;
}

void add_function_names(GPtrArray *names, Symbolizer *symbolizer, Address address)
{
    const Symbol *symbol = program_symbol_at(symbolizer->program, address);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(SourceFrame));

    if (symbol)
        source_frames_at(symbolizer, symbol, address, frames);
    for (guint i = 0; i < frames->len; i++) {
        const char *name = g_array_index(frames, SourceFrame, i).function->name;

        g_ptr_array_add(names, g_strndup(name, strcspn(name + 1, "(") + 1));
    }
}

/* Names the frames up to the outermost, or up to an exception's handler, which it then returns. */
static Ending walk_callers(Walk *walk, GPtrArray *names)
{
    g_autoptr(Symbolizer) symbolizer = symbolizer_new(walk->program);

    for (;;) {
        const Symbol *callee = program_symbol_at(walk->program, walk->place);
        Ending exception = find_exception(walk);

        add_function_names(names, symbolizer, walk->place);
        if (exception.kind)
            return exception;

        Instruction call = find_caller(walk, false);
        call = call.size ? call : find_caller(walk, true);
        if (!call.size)
            return (Ending){.kind = ENDED_BY_HALT};
        /* A function that ended in a jump is known only by the call to it. */
        if (call.has_target && program_symbol_at(walk->program, call.target) != callee)
            add_function_names(names, symbolizer, call.target);
    }
}

Ending scan_stack(Monitor *monitor, const CpuState *cpu, const Program *program, GPtrArray *names)
{
    if (!program || cpu->bits == 16 || !instruction_at(program, cpu->pc, cpu->bits).size)
        return (Ending){.kind = ENDED_BY_HALT};

    g_autoptr(GByteArray) stack = cpu_memory_read(monitor, cpu, cpu->stack, STACK_BYTES);
    g_autoptr(GByteArray) idt =
        cpu_memory_read(monitor, cpu, cpu->idt, MIN(cpu->idt_size, VECTORS * cpu->bits / 4));
    return walk_callers(&(Walk){cpu, program, stack, idt, find_irq_vectors(monitor), cpu->pc, 0},
                        names);
}
