/* Which stack goes on:
 *
 * 1. The running or a suspended one that fits the destination, by the rules of suspended.c.
 * 2. The running one, if the transfer is only a jump, or a return on a stack that has been moved.
 * 3. A copy of one that has lately returned to the destination, if memory agrees.
 * 4. A new one. Its callers are unknown unless the destination can be a function's first block.
 *
 * Which task goes on is for handover.c. */
#include "plugin/stacks/switches.h"

#include "plugin/stacks/handover.h"

enum {
    ERROR_CODE_BYTES = 8,
    SMALLEST_STACK_BYTES = 64
};

/* The running stack, as it would wait. Returns one reference. */
static Frame *describe_own(Stack *stack)
{
    const Block *from = stack->step.block;
    const Frame *call = stack->top->call;
    Frame *frame = frame_new(&stack->pool, FRAME_SWITCH, stack->top, from->site);
    bool is_saved = from->flow == FLOW_FAR_JUMP || (stack->top->base->kind == FRAME_TRAP &&
                                                    stack->top->base->suspension->is_nested_task &&
                                                    from->flow == FLOW_TRAP_RETURN);

    suspension_attach(frame, (Suspension){.ip = is_saved ? from->end - from->segment : NOWHERE,
                                          .sp = is_saved ? stack->step.slot : call->slot,
                                          .space = call->loader ? call->space : stack->space,
                                          .is_user = from->is_user,
                                          .task = stack->task,
                                          .is_abandoned = !is_saved && is_far_return(from)});
    return frame;
}

static void suspend(Stack *stack, Frame *own)
{
    for (Frame *trap = stack->top->base; trap->kind == FRAME_TRAP; trap = trap->parent->base)
        suspended_add(&stack->pool, trap);
    if (!own->suspension->is_abandoned || stack->top->call->kind != FRAME_TRAP)
        suspended_add(&stack->pool, own);
}

/* The outermost function, from the innermost's caller out to `top`, that called on another stack.
 * Returns the frame of that call, or NULL. */
static const Frame *call_on_other_stack(const Frame *suspended, const Frame *top)
{
    const Frame *found = NULL;

    for (const Frame *call = suspended->parent->call; call != top->call && frame_is_call(call);
         call = call->parent->call) {
        const Frame *caller = call->parent->call;

        if (caller->loader && caller->slot - call->slot > ARGUMENT_BYTES)
            found = call;
    }
    return found;
}

/* A thread may start with a call on a new stack. That shows when its creator goes on without it. */
static void detach_thread(Stack *stack, const Match *match)
{
    const Frame *suspended = match->suspended, *first = call_on_other_stack(suspended, match->top);

    if (!first || suspended->kind != FRAME_SWITCH)
        return;

    Frame *top = frames_uproot(&stack->pool, suspended->parent, first, FRAME_ROOT);
    Frame *thread = frame_new(&stack->pool, FRAME_SWITCH, top, suspended->block);

    suspension_attach(thread, *suspended->suspension);
    thread->suspension->task = NULL;
    suspended_add(&stack->pool, thread);
    frame_release(&stack->pool, thread);
    frame_release(&stack->pool, top);
}

/* The original may run on, and frames note what their functions do, so a copy has its own. */
static void switch_to_copy(Stack *stack, Frame *original)
{
    const Frame *base = original->base;
    Frame *top = base->parent ? frame_retain(original)
                              : frames_uproot(&stack->pool, original, base, base->kind);

    stack_switch(stack, top);
    frame_release(&stack->pool, top);
}

static void resume(Stack *stack, const Match *match, const Destination *to)
{
    Suspension *suspension = match->suspended->suspension;
    Step step = match->fit == FIT_EXACT ? suspension->step : (Step){0};

    if (match->top == match->suspended->parent)
        stack->resumed = (Site){match->suspended->block, match->suspended->instruction};
    if (match->is_copy) {
        handover_to_new_stack(stack, to, match->top->base->callee);
        switch_to_copy(stack, match->top);
    } else {
        detach_thread(stack, match);
        if (!suspension->task)
            suspension->task = to->is_user ? stack->task : task_new(match->top->base->callee);
        handover_to_waiting(stack, to, suspension->task);
        stack_switch(stack, match->top);
    }
    stack->step = step;
}

/* Whether the destination may belong to a stack that was suspended without our seeing where. */
static bool may_have_been_missed(const Stack *stack, const Destination *to)
{
    const Frame *base = stack->top->base;

    return !(to->block && block_is_entry(to->block)) &&
           (!qemu_has_registers() || (base->kind == FRAME_TRAP && base->suspension->ip == NOWHERE));
}

/* A handler has sent the interrupted kernel code into a function, on its own stack. */
static bool is_diverted(const Stack *stack, const Destination *to)
{
    const Suspension *trap = stack->top->base->suspension;

    return trap && !trap->is_user && !to->is_user && is_far_return(stack->step.block) &&
           trap->sp - to->sp <= ERROR_CODE_BYTES && trap->space == stack->space;
}

static bool may_be_first(const Stack *stack, const Destination *to)
{
    if (is_diverted(stack, to))
        return false;
    if (to->block && block_is_entry(to->block))
        return true;
    return !to->call && !(stack->top->base->kind == FRAME_UNKNOWN &&
                          !is_far_return(stack->step.block) && handover_keeps_task(stack, to));
}

static void begin(Stack *stack, const Destination *to, const Match *match)
{
    Frame *original = match->is_ambiguous ? NULL : suspended_find_returned(stack, to);
    bool is_lost = match->is_ambiguous ? !match->is_copy : may_have_been_missed(stack, to);
    bool is_root = !is_lost && !match->is_ambiguous && may_be_first(stack, to);

    if (is_lost && !handover_keeps_task(stack, to))
        stack->task = &unknown_task;
    else
        handover_to_new_stack(stack, to, original ? original->base->callee : to->block);
    if (original)
        switch_to_copy(stack, original);
    else
        stack_begin(stack, is_root ? FRAME_ROOT : FRAME_UNKNOWN, to->block, to->sp);
}

/* A return to the right address from another slot. If all the stack has been copied there, the copy
 * is a new task, as after a fork in the kernel. */
static void return_on_moved_stack(Stack *stack, Frame *own, const Destination *to)
{
    const Frame *call = stack->top->call;

    if (stack_ends_switch(stack) && frame_is_call(call->parent->call) &&
        frames_are_in_memory(stack, call->parent, stack->step.slot - call->slot)) {
        suspend(stack, own);
        handover_to_new_stack(stack, to, call->base->callee);
    }
    stack->top = call->parent;
}

static bool only_jumps(Stack *stack, const Destination *to)
{
    const Step *step = &stack->step;
    const Frame *call = stack->top->call;

    if (step->block->flow == FLOW_JUMP &&
        (step->block->target != NOWHERE || !stack_ends_switch(stack) ||
         (to->block && stack->top->callee && block_is_in_function(to->block, stack->top->callee))))
        return true;
    if (is_far_return(step->block)) /* as to load CS, unless it pops the frame of a trap */
        return stack_is_kept(stack, to) && !(call->base->kind == FRAME_TRAP &&
                                             step->slot - call->base->slot <= ERROR_CODE_BYTES);
    if (step->block->flow != FLOW_FAR_JUMP &&
        (call->slot - to->sp <= ARGUMENT_BYTES || stack_unwind(stack, to->sp, NULL)))
        return true;
    return to->sp <= call->slot && stack_is_kept(stack, to);
}

/* Without registers, only a return that goes astray shows that an iret has switched tasks. */
static bool goes_astray(const Stack *stack, const Destination *to)
{
    return !qemu_has_registers() && to->call && to->block->address != stack_return_address(stack);
}

/* The new stack may lie nearer to the old than a large frame is long. */
static bool starts_thread(const Stack *stack, const Destination *to)
{
    const Step *step = &stack->step;

    return step->block->loads_sp && step->block->flow == FLOW_RETURN && to->block &&
           block_is_entry(to->block) && to->block->address != stack_return_address(stack) &&
           distance_between(step->slot, stack->top->call->slot) > SMALLEST_STACK_BYTES;
}

static void follow_unmatched(Stack *stack, Frame *own, const Destination *to, const Match *match)
{
    const Block *from = stack->step.block;
    bool may_stay = !match->is_ambiguous && to->is_user == from->is_user &&
                    !goes_astray(stack, to) && !stack_was_replaced(stack) &&
                    !starts_thread(stack, to);

    if (may_stay && to->block && to->block->address == stack_return_address(stack) &&
        from->flow != FLOW_FAR_JUMP) {
        return_on_moved_stack(stack, own, to);
    } else if (may_stay && from->flow == FLOW_RETURN && stack_return_nearby(stack, to->block)) {
        /* The function has loaded the stack pointer, but is back on its own stack. */
    } else if (may_stay && only_jumps(stack, to)) {
        if (to->block && !is_far_return(from))
            stack_jump(stack, from, to->block, to->sp);
    } else {
        suspend(stack, own);
        begin(stack, to, match);
    }
    stack->step = (Step){0};
}

static bool is_own_trap(const Stack *stack, const Frame *frame)
{
    const Frame *trap = stack->top->base;

    while (trap != frame && trap->parent)
        trap = trap->parent->base;
    return trap == frame;
}

void switch_to(Stack *stack, Destination destination)
{
    HOLD_LOCK();
    const Destination *to = &destination;

    stack->knows_base = false;
    destination.call = to->block ? block_call_before(to->block) : NULL;

    Frame *own = describe_own(stack);
    Match match = suspended_find(stack, own, to);
    if (match.fit == FIT_NONE) {
        follow_unmatched(stack, own, to, &match);
    } else {
        frame_retain(match.suspended); /* which its list may now drop */
        if (!match.is_copy)
            match.suspended->suspension->waiting--;
        if (match.suspended != own && !is_own_trap(stack, match.suspended))
            suspend(stack, own);
        resume(stack, &match, to);
        frame_release(&stack->pool, match.suspended);
    }
    stack_tell_of_move(stack, own);
    frame_release(&stack->pool, own);
}

void switch_from_trap(Stack *stack, Frame *trap)
{
    Suspension *suspension = trap->suspension;
    Frame *own = NULL;

    if (suspension->is_nested_task) {
        HOLD_LOCK();

        own = describe_own(stack);
        suspended_add(&stack->pool, own);
        stack->task = suspension->task;
    } else if (suspension->is_user) {
        handover_to_user_mode(stack);
    }
    suspension->waiting = 0;
    stack->base = suspension->base;
    stack->knows_base = suspension->knows_base;
    stack->resumed = (Site){trap->block, trap->instruction};
    stack->step = suspension->step;
    stack_switch(stack, trap->parent);
    stack_tell_of_move(stack, own);
    frame_release(&stack->pool, own);
}

void switch_to_nested_task(Stack *stack, const Destination *to)
{
    HOLD_LOCK();
    Match match = suspended_find(stack, NULL, to);

    if (match.fit != FIT_EXACT || match.is_copy) {
        stack->task = task_new(to->block);
        return;
    }

    Frame *top = frames_graft(&stack->pool, match.top, match.top->base, stack->top);
    stack->top->callee = match.top->base->callee;
    stack->top->slot = match.top->base->slot;
    stack->task = match.suspended->suspension->task;
    match.suspended->suspension->waiting--;
    stack_switch(stack, top);
    frame_release(&stack->pool, top);
}
