/* What each way from one block to the next does to the shadow stack:
 *
 * - A call adds a frame, which has the slot of its return address. Frames at or just below that
 *   slot are dead, and go.
 * - A jump to a function's entry adds a frame too: a tail call if the stack pointer is at the slot,
 *   and otherwise a call whose return address was pushed by hand.
 * - A jump with the stack pointer above slots first ends those calls, as a longjmp does.
 * - A return or a jump that leads to the top's return address ends that call.
 * - A return from the top's slot that leads elsewhere ends the call, and is then a jump from where
 *   the call was made, as in a retpoline or a tracer's hook. One from just below is only a jump.
 * - After a function has loaded the stack pointer or CR3, its return or jump may lead to another
 *   stack, and so may a far transfer or a return from any other slot: see switches.c.
 * - Any other way is a trap: see traps.c. The step that it cut short is followed when it returns,
 *   since only that shows where the step led. */
#include "plugin/stacks/flow.h"

#include "plugin/stacks/switches.h"
#include "plugin/stacks/traps.h"

bool flow_repeats_instruction(const Step *step, const Block *to)
{
    const Block *from = step->block;

    return to->address == block_instruction(from, step->begun - 1U) &&
           (step->begun < from->length ||
            (from->flow != FLOW_BRANCH && from->flow != FLOW_JUMP && !step->has_slot));
}

static void follow_switch(Stack *stack, const Block *to, uint64_t sp)
{
    switch_to(stack, (Destination){to->address - to->segment, sp, to->is_user, .block = to});
}

/* A handler may pop its frame and jump back. */
static bool may_end_trap(const Stack *stack, const Block *to)
{
    const Suspension *trap = stack->top->base->suspension;

    return trap && trap->ip == to->address - to->segment;
}

/* A direct jump to code nearby is only part of the routine that loads the stack pointer. */
static bool may_leave_stack(const Stack *stack, const Block *from, const Block *to)
{
    if (from->target == NOWHERE)
        return may_end_trap(stack, to) || (stack->top->call->loader && stack_ends_switch(stack));
    return from->loads_sp && !block_is_entry(to) &&
           distance_between(from->end, to->address) > SWITCH_CODE_BYTES;
}

static void follow_jump(Stack *stack, const Block *from, const Block *to)
{
    const Frame *call = stack->top->call;
    uint64_t sp = machine_sp(to);

    if (may_leave_stack(stack, from, to)) {
        follow_switch(stack, to, sp);
        return;
    }
    if (from->target == NOWHERE && to->address == call->returns_to &&
        (sp > call->slot || call->kind == FRAME_PUSHED_CALL)) {
        stack->top = call->parent;
    } else {
        from->site->is_tail_call = sp == call->slot;
        stack_jump(stack, from, to, sp);
    }
    stack->step.block = NULL;
}

/* A load of the stack pointer may begin a call on another stack, whose block QEMU may cut short. */
static void follow_call_or_next(Stack *stack, const Block *from, const Block *to)
{
    if (from->loads_sp) {
        HOLD_LOCK();
        suspended_forget_thread(machine_sp(to));
    }
    if (from->flow == FLOW_CALL)
        stack_call(stack, from, to);
    stack->step.block = NULL;
}

static void follow_return(Stack *stack, const Block *from, const Block *to)
{
    /* A kernel may switch stacks by changing the frame pointer before a function's end. */
    if (from->takes_sp_from_bp &&
        distance_between(stack->step.slot, stack->top->call->slot) > ARGUMENT_BYTES)
        stack_note_load(stack, from);
    if (!stack->top->call->loader && qemu_has_registers() && stack_return_nearby(stack, to))
        stack->step.block = NULL;
    else
        follow_switch(stack, to, step_sp_after_return(&stack->step));
}

static bool can_lead_to(const Stack *stack, const Block *from, const Block *to)
{
    bool falls_through = from->flow <= FLOW_BRANCH || from->flow >= FLOW_HALT;

    if (from->flow > FLOW_JUMP && from->flow < FLOW_HALT && !stack->step.has_slot)
        return false;
    if (falls_through || from->target != NOWHERE)
        return (falls_through && to->address == from->end) || block_targets(from, to->address);
    return !trap_came_between(stack, to);
}

/* Leaves the step with no block, or with one that a trap had cut short. */
static void follow_last_instruction(Stack *stack, const Block *from, const Block *to)
{
    if (from->flow == FLOW_RETURN) {
        follow_return(stack, from, to);
    } else if (from->flow == FLOW_JUMP || (from->flow == FLOW_BRANCH && to->address != from->end)) {
        follow_jump(stack, from, to);
    } else if (from->flow == FLOW_TRAP) {
        trap_enter_by_call(stack, to);
    } else if (flow_is_far(from->flow)) {
        trap_follow_far(stack, to);
    } else {
        follow_call_or_next(stack, from, to);
    }
}

static void follow_step(Stack *stack, const Block *to)
{
    const Step *step = &stack->step;
    const Block *from = step->block;
    bool is_whole = step->begun == from->length;

    if (from->loads_sp)
        stack_note_load(stack, from);
    if (from->controls & CONTROL_SS)
        stack->knows_base = false;
    if (from->flow == FLOW_REMAP)
        stack_note_space(stack, from);
    if (flow_repeats_instruction(step, to) ||
        (!is_whole && to->address == block_instruction(from, step->begun))) {
        stack->step.block = NULL;
    } else if (is_whole && can_lead_to(stack, from, to)) {
        follow_last_instruction(stack, from, to);
    } else {
        trap_enter(stack, to);
    }
}

void flow_follow(Stack *stack, const Block *to)
{
    stack->resumed = (Site){0};
    while (stack->step.block)
        follow_step(stack, to);
    stack->step = (Step){0};

    /* A trap may have come before the stack's first block. */
    if (G_UNLIKELY(!stack->top->callee)) {
        stack->top->callee = to->start;
        if (!stack->task->code && stack->task->id)
            stack->task->code = to;
    }
}

G_GNUC_NO_INLINE static void follow_whole_block(Stack *stack, const Block *from, const Block *to)
{
    stack->step.block = from;
    stack->step.begun = from->length;
    stack->step.has_slot = from->flow >= FLOW_CALL;
    flow_follow(stack, to);
}

G_GNUC_NO_INLINE static void follow_known_jump(Stack *stack, const Block *from, const Block *to)
{
    if (from->site->is_tail_call && !stack->top->call->loader)
        stack_jump(stack, from, to, 0);
    else
        follow_whole_block(stack, from, to);
}

/* Any instruction may have raised the stack pointer before it. A direct one is looked at once. */
G_GNUC_NO_INLINE static void follow_new_jump(Stack *stack, Block *from, const Block *to)
{
    if (!stack_jump_to_caller(stack, to) && from->target != NOWHERE) {
        HOLD_LOCK();
        block_note_plain_jump(from);
    }
}

/* For a call or a jump: whether it has plainly led there, and ends nothing. */
static bool is_plain(const Stack *stack, const Block *from, const Block *to)
{
    const Frame *call = stack->top->call;

    if (from->target != NOWHERE)
        return to->address == from->target;
    if (trap_may_have_come(stack, to))
        return false;
    return from->flow == FLOW_CALL || !(call->loader || to->address == call->returns_to ||
                                        (call->kind != FRAME_CALL && may_end_trap(stack, to)));
}

G_ALWAYS_INLINE inline void flow_follow_near(Stack *stack, Block *from, const Block *to)
{
    stack->step.has_slot = false;
    if (from->flow == FLOW_RETURN) {
        if (!stack_return(stack, to))
            follow_whole_block(stack, from, to);
    } else if (!is_plain(stack, from, to)) {
        follow_whole_block(stack, from, to);
    } else if (from->flow == FLOW_CALL) {
        stack_call(stack, from, to);
    } else if (block_is_entry(to) && !block_is_in_function(from, to)) {
        follow_known_jump(stack, from, to);
    } else if (to->address == from->target ? !from->ends_no_call : from->flow == FLOW_JUMP) {
        follow_new_jump(stack, from, to);
    }
}
