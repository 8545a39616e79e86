#include "plugin/follow.h"

#include "plugin/record/accounts.h"
#include "plugin/record/last_steps.h"
#include "plugin/record/masking.h"
#include "plugin/record/recording.h"
#include "plugin/record/timing.h"
#include "plugin/stacks/flow.h"
#include "plugin/stacks/suspended.h"
#include "plugin/stacks/vectors.h"

/* A run of a block. Its key has no instructions unless it is to be counted exactly. */
typedef struct {
    CountKey key;
    bool is_call;
} Run;

static inline Run end_run(Cpu *cpu, unsigned begun)
{
    Stack *stack = &cpu->stack;
    Run run = {.is_call = stack->is_entered};

    if (G_UNLIKELY(begun > cpu->block->ever_begun)) {
        HOLD_LOCK();
        block_note_run(cpu->block, begun);
    }
    cpu->executed += begun;
    if (is_exact && is_recording && begun)
        run.key = key_of_run(cpu, context_of_count(stack->top, stack->cpu), begun);
    stack->is_entered &= begun == 0;
    if (G_UNLIKELY(cpu->executed > cpu->next_tick))
        accounts_tick(cpu, begun);
    return run;
}

static inline void count_run(Cpu *cpu, Run run)
{
    if (run.key.instructions)
        counts_add(&cpu->counts, &run.key, run.is_call);
}

static inline void count(Cpu *cpu, unsigned begun)
{
    count_run(cpu, end_run(cpu, begun));
}

/* For a whole block. False, with nothing counted, if that would take a call. */
static inline bool count_quickly(Cpu *cpu, unsigned begun, bool exactly)
{
    CountKey key = key_of_run(cpu, cpu->stack.top->context, begun);
    Count *count = NULL;

    if (G_UNLIKELY(cpu->executed + begun > cpu->next_tick))
        return false;
    if (exactly && is_recording && !(count = counts_find_next(&cpu->counts, &key)))
        return false;
    count_whole_run(cpu, count, begun);
    return true;
}

static inline CheckedBlock *checked_for(Cpu *cpu, const Block *translated)
{
    return &cpu->checked[hash_pair((uintptr_t)translated, (uintptr_t)cpu->block->page) %
                         CHECKED_BLOCKS];
}

/* From 8.2 on, QEMU runs one translation wherever its page is mapped, and tells only of the first
 * such address. NULL if the true one has to be looked up. */
static inline Block *known_destination(Cpu *cpu, Block *translated)
{
    const Block *from = cpu->block;

    if (from->flow == FLOW_RETURN
            ? translated->address == stack_return_address(&cpu->stack)
            : translated->address == from->target || translated->address == from->end)
        return translated;

    const CheckedBlock *checked = checked_for(cpu, translated);
    return checked->translated == translated && checked->from == from->page &&
                   checked->remaps == cpu->remaps
               ? checked->block
               : NULL;
}

static Block *look_up_destination(Cpu *cpu, Block *translated)
{
    CheckedBlock *checked = checked_for(cpu, translated);
    uint64_t address = translated->segment + qemu_register(REGISTER_IP);

    if (translated->bits != 64)
        address &= UINT32_MAX;
    *checked = (CheckedBlock){translated, cpu->block->page, translated, cpu->remaps};
    if (qemu_has_registers() && address != translated->address &&
        (address - translated->address) % PCSAMP_PAGE_SIZE == 0) {
        HOLD_LOCK();
        checked->block = block_moved(translated, address);
    }
    return checked->block;
}

static Block *true_destination(Cpu *cpu, Block *translated)
{
    Block *to = known_destination(cpu, translated);

    to = to ? to : look_up_destination(cpu, translated);
    if (!(to->triggers & PCSAMP_TRIGGER_RENAMED))
        return to;

    HOLD_LOCK();
    return block_renamed(to);
}

static bool triggers_recording(const Block *block)
{
    return block->triggers & ~PCSAMP_TRIGGER_FUNCTION;
}

static void follow_breakpoints(const Stack *stack, const Block *from, bool is_whole)
{
    if (is_whole && from->ends_in_breakpoint)
        recording_set_in_breakpoint(true);
    else if (stack->resumed.block && stack->resumed.block->ends_in_breakpoint)
        recording_set_in_breakpoint(false);
}

static bool has_just_faulted(const Stack *stack)
{
    return stack->is_entered && stack->top->suspension && stack->top->suspension->is_fault;
}

/* After the run has been counted, and before a trigger can end the capture. */
G_GNUC_NO_INLINE static void time_run(Cpu *cpu, const Block *to)
{
    unsigned instructions = (unsigned)(cpu->executed - cpu->timed);

    timing_add_run(cpu, g_steal_pointer(&cpu->untimed), instructions,
                   is_recording && instructions ? cpu->counts.latest : NULL, to);
}

G_GNUC_NO_INLINE static void follow_any_way(Cpu *cpu, unsigned begun, Block *translated)
{
    Stack *stack = &cpu->stack;
    const Block *from = cpu->block;
    Block *to = true_destination(cpu, translated);

    stack->step.block = from;
    stack->step.begun = (uint16_t)begun;

    bool wakes = begun == from->length && from->flow == FLOW_HALT;
    bool ran_in_boot = wakes && !cpu->is_halted; /* see leave_out_boot */
    Run run = end_run(cpu, ran_in_boot ? 0 : begun - flow_repeats_instruction(&stack->step, to));
    if (wakes)
        accounts_wake(cpu);
    if (begun == from->length && from->ends_in_out)
        last_steps_see_output(cpu);
    if (from->loads_sp && from->flow == FLOW_ON && to->address == from->end) {
        HOLD_LOCK();
        block_follow_load(to);
    }
    flow_follow(stack, to);
    if (from->controls & CONTROL_POPF || flow_is_far(from->flow))
        masking_follow(cpu, to);
    run.key.has_faulted = (begun < from->length || begun == 1) && has_just_faulted(stack);
    count_run(cpu, run);
    if (cpu->untimed)
        time_run(cpu, to);
    cpu->remaps += from->flow == FLOW_REMAP || flow_is_far(from->flow);
    if (settings.is_sapc)
        follow_breakpoints(stack, from, begun == from->length);
    cpu->block = to;
    if (cpu->turns_on_at && cpu->turns_on_at == to->address)
        recording_turn_on(cpu);
    if (triggers_recording(to))
        recording_trigger(cpu, to);
}

G_ALWAYS_INLINE inline void follow_move_on(Cpu *cpu, Block *to, bool exactly)
{
    Block *from = cpu->block;

    cpu->block = to;
    flow_follow_near(&cpu->stack, from, to);
    if (exactly && is_recording) /* so that the next block can be counted quickly */
        context_of_count(cpu->stack.top, cpu->stack.cpu);
}

G_GNUC_NO_INLINE static void count_and_move_on(Cpu *cpu, unsigned begun, Block *to)
{
    count(cpu, begun);
    follow_move_on(cpu, to, is_exact);
}

G_ALWAYS_INLINE inline Block *follow_near_destination(Cpu *cpu, Block *translated)
{
    const Block *from = cpu->block;
    Block *to = known_destination(cpu, translated);
    bool is_near = cpu->stack.step.has_slot ? from->flow <= FLOW_RETURN
                                            : from->flow == FLOW_BRANCH || from->flow == FLOW_JUMP;

    if (G_UNLIKELY(!to || !is_near || from->loads_sp || triggers_recording(to) || cpu->turns_on_at))
        return NULL;
    return to;
}

G_ALWAYS_INLINE static inline void follow_transfer(Cpu *cpu, unsigned begun, Block *translated,
                                                   bool exactly)
{
    Block *to = follow_near_destination(cpu, translated);

    if (!to)
        follow_any_way(cpu, begun, translated);
    else if (begun == cpu->block->ever_begun && count_quickly(cpu, begun, exactly))
        follow_move_on(cpu, to, exactly);
    else
        count_and_move_on(cpu, begun, to);
}

G_GNUC_NO_INLINE static void follow_sampled_transfer(Cpu *cpu, unsigned begun, Block *translated)
{
    follow_transfer(cpu, begun, translated, false);
}

G_GNUC_NO_INLINE static void follow_exact_transfer(Cpu *cpu, unsigned begun, Block *translated)
{
    follow_transfer(cpu, begun, translated, true);
}

G_GNUC_NO_INLINE static void follow_shortcut(Cpu *cpu, unsigned begun, Block *to)
{
    count(cpu, begun);
    cpu->block = to;
}

G_GNUC_NO_INLINE static void follow_first_block(Cpu *cpu, Block *to)
{
    stack_start(&cpu->stack, to);
    cpu->block = to;
    if (triggers_recording(to))
        recording_trigger(cpu, to);
}

/* Each way out of here is a tail call, which spares the usual way the saving of registers. */
G_ALWAYS_INLINE inline void follow_block(unsigned index, Block *to, bool exactly)
{
    Cpu *cpu = &cpus[index];
    const Block *from = cpu->block;

    if (G_UNLIKELY(!from)) {
        follow_first_block(cpu, to);
        return;
    }

    uint64_t *progress = qemu_counters[index];
    unsigned begun = from->always_begun + (unsigned)*progress;

    *progress = 0;
    if (G_UNLIKELY(begun != from->length))
        follow_any_way(cpu, begun, to);
    else if (!block_is_shortcut(from, to))
        (exactly ? follow_exact_transfer : follow_sampled_transfer)(cpu, begun, to);
    else if (G_LIKELY(count_quickly(cpu, begun, exactly)))
        cpu->block = to;
    else
        follow_shortcut(cpu, begun, to);
}

G_GNUC_NO_INLINE void follow_and_time(unsigned index, Block *to)
{
    Cpu *cpu = &cpus[index];

    cpu->untimed = cpu->core ? cpu->block : NULL;
    cpu->timed = cpu->executed;
    follow_block(index, to, true);
    if (cpu->untimed)
        time_run(cpu, cpu->block);
}

/* QEMU 7.2 goes on calling an instruction's callback for later accesses that are not its own. */
static inline void follow_access(unsigned index, uint32_t access, uint64_t address,
                                 const Block *block)
{
    Cpu *cpu = &cpus[index];
    const Block *running = cpu->block;

    if (!cpu->stack.step.has_slot && running->flow == block->flow &&
        running->always_begun + *qemu_counters[index] == running->length)
        stack_see_access(&cpu->stack, block, access, address);
}

static void follow_access_of_any_cpu(unsigned cpu, uint32_t access, uint64_t address, void *block)
{
    follow_access(qemu_running_cpu(cpu), access, address, block);
}

static void follow_access_of_only_cpu(unsigned cpu G_GNUC_UNUSED, uint32_t access, uint64_t address,
                                      void *block)
{
    follow_access(0, access, address, block);
}

static void follow_indirect_push(unsigned cpu, uint32_t access, uint64_t address, void *block)
{
    if (qemu_is_store(access))
        follow_access_of_any_cpu(cpu, access, address, block);
}

QemuAccessCallback *follow_access_callback(const Block *block)
{
    if (block->flow == FLOW_CALL && block->target == NOWHERE)
        return follow_indirect_push;
    return is_parallel ? follow_access_of_any_cpu : follow_access_of_only_cpu;
}

void follow_far_transfer(unsigned cpu, void *block)
{
    stack_see_far_transfer(&cpus[qemu_running_cpu(cpu)].stack, block);
}

void follow_lidt(unsigned cpu, uint32_t access, uint64_t address, void *block)
{
    /* The limit is read first, and the base follows it. */
    if (1U << qemu_plugin_mem_size_shift(access) == sizeof(uint16_t))
        vectors_see_load(qemu_running_cpu(cpu), block, address);
}

void follow_trap(unsigned cpu)
{
    cpus[cpu].stack.step.traps++;
}

void follow_halt(unsigned cpu, void *block G_GNUC_UNUSED)
{
    accounts_halt(&cpus[qemu_running_cpu(cpu)]);
}

void follow_forgone_turn(unsigned cpu, uint64_t instructions, bool has_run)
{
    accounts_forgo(&cpus[cpu], instructions, has_run);
}

/* Beside us, a CPU on a thread of its own may be in the middle of a block. */
static bool can_count_last_block(const Cpu *cpu)
{
    if (!is_parallel)
        return true;
    if (cpu->block->flow == FLOW_HALT)
        return cpu->is_halted && cpu->account.instructions;
    return settings.outside.instruction_time != 0;
}

void follow_last_blocks(void)
{
    for (Cpu *cpu = cpus; cpu < cpus + cpu_count; cpu++)
        if (cpu->block && can_count_last_block(cpu))
            count(cpu, cpu->block->always_begun + (unsigned)*qemu_counters[cpu - cpus]);
}
