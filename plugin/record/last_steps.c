/* A kernel goes on calling after it has crashed, to print its message. So the ring of calls is
 * copied at each exception and panic, and the copy that counts is one whose frame never returned.
 *
 * QEMU tells nothing of an exception that it cannot deliver. That shows in a CPU which has stopped
 * at an instruction that it had begun, or at one that it cannot fetch. */
#include "plugin/record/last_steps.h"

#include "plugin/record/tallies.h"
#include "plugin/stacks/suspended.h"

enum {
    CALLERS_UNFOLDED = 64,
    EXCEPTIONS_SENT = 8,
    CALLS_SENT = 16
};

/* The one that tells most comes first. Of each kind, the outermost holds. */
typedef enum {
    CAUSE_EXCEPTION,
    CAUSE_PANIC,
    CAUSE_USER_EXCEPTION,
    CAUSES
} CauseKind;

typedef struct {
    Frame *frame; /* or NULL */
    CallRing calls;
} Cause;

static Cause causes[PCSAMP_CPU_MAX][CAUSES];
static uint64_t fault_addresses[PCSAMP_CPU_MAX]; /* of the latest page fault that was delivered */
static struct pcsamp_culprit culprit;

static bool is_under_way(const Frame *frame, const Frame *top)
{
    while (frame && top && top != frame)
        top = top->parent;
    return frame && top;
}

static void note_cause(Stack *stack, CauseKind kind)
{
    Cause *cause = &causes[stack->cpu][kind];
    Frame *earlier = cause->frame;

    cause->frame = frame_retain(stack->top);
    cause->calls = stack->calls;
    frame_release(&stack->pool, earlier);
}

static bool is_exception(const Frame *frame)
{
    return frame->kind == FRAME_TRAP && frame->suspension->kind == PCSAMP_INTERVAL_EXCEPTION;
}

void last_steps_see_trap(Cpu *cpu, Frame *trap)
{
    Suspension *own = trap->suspension;
    const Suspension *outer = trap->parent->base->suspension;
    CauseKind kind = own->is_user ? CAUSE_USER_EXCEPTION : CAUSE_EXCEPTION;

    own->causes = outer ? outer->causes : 0;
    if (!is_exception(trap))
        return;
    if (own->vector == PCSAMP_PAGE_FAULT + 1)
        own->address = fault_addresses[cpu->stack.cpu] = qemu_register(REGISTER_CR2);
    if (!(own->causes & 1U << kind))
        note_cause(&cpu->stack, kind);
    own->causes |= (uint8_t)(1U << kind);
}

void last_steps_see_panic(Cpu *cpu)
{
    if (!is_under_way(causes[cpu->stack.cpu][CAUSE_PANIC].frame, cpu->stack.top->parent))
        note_cause(&cpu->stack, CAUSE_PANIC);
}

static void blame(const Cpu *cpu, enum pcsamp_deed deed, unsigned instruction)
{
    unsigned count = 1;

    culprit = (struct pcsamp_culprit){deed, .stack = {block_instruction(cpu->block, instruction)}};
    for (const Frame *frame = cpu->stack.top; frame->block; frame = frame->parent) {
        if (is_exception(frame) && frame->suspension->is_fault) {
            culprit.is_in_handler = true;
            culprit.vector = frame->suspension->vector - 1;
        }
        if (frame->block->is_user)
            break;
        if (count < PCSAMP_REPORTED_CALLERS)
            culprit.stack[count++] = block_instruction(frame->block, frame->instruction);
    }
}

/* Unless stops.c can work, the CPU runs on after this, and its stack at the end would mislead. */
void last_steps_see_output(const Cpu *cpu)
{
    if (is_power_off_port(cpu->block->port ?: (uint16_t)qemu_register(REGISTER_DX))) {
        HOLD_LOCK();

        if (!culprit.deed)
            blame(cpu, PCSAMP_DEED_POWER_OFF, cpu->block->length - 1U);
    }
}

static unsigned last_instruction(const Cpu *cpu)
{
    unsigned begun = cpu->block->always_begun + (unsigned)*qemu_counters[cpu->stack.cpu];

    return MIN(begun, cpu->block->length) - 1;
}

static TallyKey key_at(const Cpu *cpu, unsigned kind, Frame *top, Site site)
{
    TallyKey key = tally_key(cpu, kind, NULL, site.block, site.instruction);

    key.context = top ? context_of_sample(top, cpu->stack.cpu, CALLERS_UNFOLDED) : NULL;
    return key;
}

/* Of an instruction that faulted: plus one, or 0 unless it is certain. */
static uint64_t vector_of_fault(const Cpu *cpu, uint64_t address)
{
    const uint16_t *offsets = cpu->block->offsets + last_instruction(cpu);
    unsigned size = (unsigned)(offsets[1] - offsets[0]);
    uint8_t bytes[PCSAMP_INSTRUCTION_MAX] = {0};

    qemu_read_memory(address, bytes, size);

    Instruction instruction = decode(bytes, size);
    if (instruction.is_int)
        return instruction.vector + 1U;
    if (instruction.fault)
        return instruction.fault;
    return qemu_register(REGISTER_CR2) != fault_addresses[cpu->stack.cpu] ? PCSAMP_PAGE_FAULT + 1
                                                                          : 0;
}

/* Its kind is 0 if the CPU shows no sign of one. It may also have asked for a reset, with `out`. */
static struct pcsamp_interval find_undelivered(const Cpu *cpu)
{
    const Block *block = cpu->block;
    struct pcsamp_interval row = {.kind = PCSAMP_INTERVAL_UNDELIVERED};

    if (!qemu_look_at(cpu->stack.cpu))
        return (struct pcsamp_interval){0};

    uint64_t last = block_instruction(block, last_instruction(cpu));
    uint64_t next = block->segment + qemu_register(REGISTER_IP);
    if (next == last && (next != block->target || (block->flow == FLOW_BRANCH && !is_parallel))) {
        row.vector = vector_of_fault(cpu, last);
        row.address = qemu_register(REGISTER_CR2);
    } else if (!qemu_read_memory(next, &(uint8_t){0}, 1)) {
        row.vector = PCSAMP_PAGE_FAULT + 1;
        row.address = next;
    } else if (!is_parallel && !block->ends_in_out &&
               qemu_register(REGISTER_FLAGS) & FLAGS_INTERRUPTS_ON) {
        row.vector = PCSAMP_SOME_INTERRUPT + 1;
    } else {
        row.kind = 0;
    }
    return row;
}

static void send_exceptions(const Cpu *cpu)
{
    g_autoptr(GPtrArray) traps = g_ptr_array_new();

    for (Frame *trap = cpu->stack.top->base; trap->parent; trap = trap->parent->base)
        if (is_exception(trap) && trap->block)
            g_ptr_array_add(traps, trap);
    for (unsigned sent = 1; sent <= MIN(traps->len, EXCEPTIONS_SENT); sent++) {
        const Frame *trap = traps->pdata[traps->len - sent];
        unsigned left_out = sent == EXCEPTIONS_SENT ? traps->len - sent : 0;
        TallyKey key = key_at(cpu, PCSAMP_INTERVAL_LAST_EXCEPTION, trap->parent,
                              (Site){trap->block, trap->instruction});

        output_interval(&key, (struct pcsamp_interval){.vector = trap->suspension->vector,
                                                       .count = left_out,
                                                       .address = trap->suspension->address});
    }
}

/* The latest comes first, and equal ones in a row are one. */
static void send_calls(const Cpu *cpu, const CallRing *ring)
{
    for (unsigned age = 0, rows = 0, times; age < RING_CALLS && rows < CALLS_SENT; rows++) {
        const RingCall *call = &ring->calls[(ring->count - 1 - age) % RING_CALLS];

        if (!call->site)
            return;
        for (times = 1; ++age < RING_CALLS; times++)
            if (memcmp(call, &ring->calls[(ring->count - 1 - age) % RING_CALLS], sizeof *call) != 0)
                break;

        TallyKey key = key_at(cpu, PCSAMP_INTERVAL_LAST_CALL, NULL, (Site){call->callee, 0});
        key.end_block = call->site;
        key.end_instruction = (uint16_t)(call->site->length - 1);
        output_interval(&key, (struct pcsamp_interval){.count = times});
    }
}

static const CallRing *calls_before_cause(const Cpu *cpu)
{
    for (const Cause *cause = causes[cpu->stack.cpu]; cause < causes[cpu->stack.cpu] + CAUSES;
         cause++)
        if (is_under_way(cause->frame, cpu->stack.top))
            return &cause->calls;
    return &cpu->stack.calls;
}

static void send_cpu(const Cpu *cpu)
{
    Site place = {cpu->block, last_instruction(cpu)};
    TallyKey key = key_at(cpu, PCSAMP_INTERVAL_LAST_PLACE, cpu->stack.top, place);
    struct pcsamp_interval undelivered = find_undelivered(cpu);

    /* QEMU may stop before the next block. */
    if (cpu->block->ends_in_out && qemu_look_at(cpu->stack.cpu))
        last_steps_see_output(cpu);
    if (!culprit.deed && cpu == cpus)
        blame(cpu, PCSAMP_DEED_UNKNOWN, place.instruction);
    if (undelivered.kind && culprit.deed != PCSAMP_DEED_POWER_OFF)
        blame(cpu, PCSAMP_DEED_FAULT, place.instruction);
    send_exceptions(cpu);
    if (undelivered.kind) {
        TallyKey fault = key;

        fault.kind = PCSAMP_INTERVAL_UNDELIVERED;
        output_interval(&fault, undelivered);
    }
    output_interval(&key, (struct pcsamp_interval){0});
    send_calls(cpu, calls_before_cause(cpu));
}

void last_steps_send(void)
{
    /* Beside another CPU on a thread of its own, a stack may be changing. */
    if (is_parallel && !settings.outside.instruction_time && qemu_is_in_cpu())
        return;
    for (const Cpu *cpu = cpus; cpu < cpus + cpu_count; cpu++)
        if (cpu->block && cpu->is_clock_stopped == cpu->is_halted) /* else the firmware has it */
            send_cpu(cpu);
}

struct pcsamp_culprit last_steps_culprit(void)
{
    return culprit;
}
