#include "plugin/stacks/stack.h"

enum {
    FAR_RETURN_BYTES = 64, /* that one pops which stays on its stack */
    LEVELS_CACHED = 16,    /* deeper stacks are mostly recursion, and too many for a cache */
    TAIL_CALLS_MAX = 32    /* in a row; later ones replace each other */
};

StackObserver stack_observer;

void stack_start(Stack *stack, const Block *first)
{
    stack->task = task_new(first);
    stack->task->is_first = true;
    stack->calls = (CallRing){0};
    stack->bases[0] = 0;
    stack->knows_base = false;
    stack->space = machine_space(first);
    stack_begin(stack, FRAME_ROOT, first, machine_sp(first));
    if (stack_observer.start)
        stack_observer.start(stack);
}

void stack_switch(Stack *stack, Frame *top)
{
    Frame *was_held = stack->held;

    stack->top = stack->held = frame_retain(top);
    frame_release(&stack->pool, was_held);
}

void stack_begin(Stack *stack, FrameKind kind, const Block *first, uint64_t sp)
{
    Frame *root = frame_new(&stack->pool, kind, NULL, NULL);

    root->callee = first;
    root->slot = sp;
    stack_switch(stack, root);
    frame_release(&stack->pool, root);
}

/* No register has the base of SS, but the address of a push or a pop shows it. */
G_GNUC_NO_INLINE static void see_first_access(Stack *stack, const Block *block, uint64_t address)
{
    unsigned pushed =
        block->flow == FLOW_CALL ? 1U << qemu_plugin_mem_size_shift(stack->step.access) : 0;

    stack->base = 0;
    if (block->bits != 64 && qemu_has_registers())
        stack->base = address - ((machine_sp(block) - pushed) &
                                 (block->bits == 16 ? UINT16_MAX : UINT32_MAX));
    if (block->bits != 16 || !machine_has_paragraphs(block))
        stack->bases[block->is_user] = stack->base;
    stack->knows_base = true;
    stack->step.slot = address - stack->base;
}

void stack_see_access(Stack *stack, const Block *block, uint32_t access, uint64_t address)
{
    stack->step.has_slot = true;
    stack->step.access = access;
    if (G_LIKELY(stack->knows_base && !block->loads_sp))
        stack->step.slot = address - stack->base;
    else
        see_first_access(stack, block, address);
}

void stack_see_far_transfer(Stack *stack, const Block *block)
{
    stack->step.has_slot = true;
    stack->step.slot = machine_sp(block);
    stack->knows_base &= block->flow != FLOW_FAR_JUMP; /* a new mode brings a new SS */
}

void stack_note_load(Stack *stack, const Block *block)
{
    Frame *call = stack->top->call;

    if (!call->loader)
        call->space = stack->space;
    call->loader = block;
    stack->knows_base = false;
}

void stack_note_space(Stack *stack, const Block *block)
{
    uint64_t space = machine_space(block);

    /* Each process may have its own kernel stack at one address. */
    if (space != stack->space)
        stack_note_load(stack, block);
    stack->space = space;
}

/* Of the frame and those that jumped on to it, the one whose function has the block; or NULL. */
static Frame *frame_running(Frame *frame, const Block *block)
{
    while (!frame->callee || !block_is_in_function(block, frame->callee)) {
        if (frame->kind != FRAME_TAIL_CALL)
            return NULL;
        frame = frame->parent;
    }
    return frame;
}

G_GNUC_NO_INLINE const Frame *stack_unwind(Stack *stack, uint64_t sp, const Block *block)
{
    const Frame *dead = frame_below(stack->top, sp);
    Frame *running = dead && block ? frame_running(dead->parent, block) : NULL;

    if (!dead || sp - dead->slot > (running ? LOCALS_BYTES_MAX : ARGUMENT_BYTES))
        return NULL;
    stack->top = running ?: dead->parent;
    return dead;
}

/* What stays in the cache can decide a stack: see suspended_find_returned. */
static Frame **cache_for(Stack *stack, const Frame *parent, const Block *site, const Block *callee)
{
    return &stack->cache[hash_pair(((uint64_t)parent->serial << 16) + callee->address, site->end) %
                         FRAMES_CACHED];
}

static bool is_frame_of(const Frame *frame, const Frame *parent, const Block *site,
                        const Block *callee)
{
    return frame->parent == parent && frame->block == site && frame->callee == callee;
}

static inline Frame *cached_frame(Stack *stack, const Frame *parent, const Block *site,
                                  const Block *callee)
{
    Frame *frame = parent->level < LEVELS_CACHED ? *cache_for(stack, parent, site, callee) : NULL;

    return frame && is_frame_of(frame, parent, site, callee) ? frame : NULL;
}

static inline Frame *make_frame(Stack *stack, FrameKind kind, Frame *parent, const Block *site,
                                const Block *callee)
{
    Frame *frame;

    if (parent->level >= LEVELS_CACHED) {
        frame = frame_spare(&stack->pool, kind, parent, site);
    } else {
        Frame **place = cache_for(stack, parent, site, callee), *replaced = *place;

        frame = *place = frame_new(&stack->pool, kind, parent, site);
        frame_release(&stack->pool, replaced);
    }
    frame->callee = callee;
    return frame;
}

static void enter(Stack *stack, Frame *frame)
{
    stack->calls.calls[stack->calls.count++ % RING_CALLS] = (RingCall){frame->block, frame->callee};
    frame->loader = NULL;
    stack->top = frame;
    stack->is_entered = true;
}

G_GNUC_NO_INLINE static void push_new_call(Stack *stack, FrameKind kind, Block *site,
                                           const Block *callee, uint64_t slot)
{
    Frame *frame = make_frame(stack, kind, stack->top, site, callee);

    frame->slot = slot;
    if (site->flow == FLOW_CALL)
        frame->returns_to = site->end;
    site->function = stack->top->callee;
    enter(stack, frame);
}

static inline void push_call(Stack *stack, FrameKind kind, Block *site, const Block *callee,
                             uint64_t slot)
{
    Frame *frame = cached_frame(stack, stack->top, site, callee);

    if (frame && frame->slot == slot && frame->kind == kind)
        enter(stack, frame);
    else
        push_new_call(stack, kind, site, callee, slot);
}

G_GNUC_NO_INLINE static void follow_odd_call(Stack *stack, const Block *from, const Block *to)
{
    uint64_t slot = stack->step.slot;

    if (stack->top->call->slot <= slot)
        stack_unwind(stack, slot + 1, from);
    /* A call of the next instruction only fetches its address, unless a function begins there. */
    if (to->address != from->end || block_is_entry(to))
        push_call(stack, FRAME_CALL, from->site, to->start, slot);
}

void stack_call(Stack *stack, const Block *from, const Block *to)
{
    if (G_UNLIKELY(stack->top->call->slot <= stack->step.slot || to->address == from->end))
        follow_odd_call(stack, from, to);
    else
        push_call(stack, FRAME_CALL, from->site, to->start, stack->step.slot);
}

bool stack_return(Stack *stack, const Block *to)
{
    const Frame *call = stack->top->call;

    if (call->returns_to != to->address || call->slot != stack->step.slot || call->loader)
        return false;
    stack->top = call->parent;
    return true;
}

static bool repeats_tail_call(const Frame *frame, const Block *site)
{
    for (unsigned count = 0; frame->kind == FRAME_TAIL_CALL; frame = frame->parent)
        if (frame->block == site || ++count == TAIL_CALLS_MAX)
            return true;
    return false;
}

/* Functions that jump to each other for ever must not make the stack grow. So a jump that was made
 * before stays only until the next such jump. */
static void push_tail_call(Stack *stack, const Block *site, const Block *to)
{
    Frame *top = stack->top, *lasting = top->is_repeat ? top->parent : top;
    Frame *frame = cached_frame(stack, lasting, site, to);

    if (top->is_repeat && lasting->kind == FRAME_TAIL_CALL &&
        is_frame_of(lasting, lasting->parent, site, to)) {
        frame = lasting;
    } else if (!frame || frame->kind != FRAME_TAIL_CALL || (top->is_repeat && !frame->is_repeat)) {
        bool is_repeat = repeats_tail_call(lasting, site);

        frame = make_frame(stack, FRAME_TAIL_CALL, is_repeat ? lasting : top, site, to);
        frame->is_repeat = is_repeat;
    }
    enter(stack, frame);
}

void stack_jump(Stack *stack, const Block *from, const Block *to, uint64_t sp)
{
    const Frame *dead = sp > stack->top->call->slot ? stack_unwind(stack, sp, to) : NULL;

    if (dead) { /* the function that jumped is gone, so the one that is left takes its place */
        if (stack->top->callee == to->start)
            return;
        from = dead->block;
    }
    if (!block_is_entry(to) || block_is_in_function(from, to))
        return;
    if (!sp || sp == stack->top->call->slot) {
        push_tail_call(stack, from->site, to->start);
    } else {
        stack_unwind(stack, sp + 1, NULL);
        push_call(stack, FRAME_PUSHED_CALL, from->site, to->start, sp);
    }
}

bool stack_jump_to_caller(Stack *stack, const Block *to)
{
    Frame *top = stack->top;

    if (top->call->loader || !top->callee || !top->callee->function_size || frame_running(top, to))
        return false;

    uint64_t sp = machine_sp(to);
    const Frame *dead = frame_below(top, sp);
    return dead && frame_running(dead->parent, to) && stack_unwind(stack, sp, to);
}

bool stack_return_nearby(Stack *stack, const Block *to)
{
    const Frame *call = stack->top->call;
    uint64_t slot = stack->step.slot, sp = step_sp_after_return(&stack->step);

    if (to->address == call->returns_to && !call->loader &&
        distance_between(slot, call->slot) <= ARGUMENT_BYTES) {
        stack->top = call->parent;
    } else if (slot == call->slot && call->kind == FRAME_CALL) {
        stack->top = call->parent;
        stack_jump(stack, call->block, to, sp);
    } else if (slot == call->slot && call->kind == FRAME_PUSHED_CALL) {
        stack->top = call->parent;
        return !stack->top->call->loader && stack_return_nearby(stack, to);
    } else if (call->slot - sp <= ARGUMENT_BYTES) {
        stack_jump(stack, stack->step.block, to, sp);
    } else {
        return false;
    }
    return true;
}

/* A handler also loads it as it begins, and so does a function with an array of variable length. */
bool stack_ends_switch(const Stack *stack)
{
    const Frame *call = stack->top->call;
    const Block *from = stack->step.block;

    if (!call->loader)
        return from->flow == FLOW_FAR_JUMP;
    return from->flow == FLOW_FAR_JUMP || is_far_return(from) ||
           (from->flow == FLOW_RETURN && frame_is_call(call)) ||
           from->end - call->loader->end <= SWITCH_CODE_BYTES;
}

bool stack_is_kept(const Stack *stack, const Destination *to)
{
    const Step *step = &stack->step;
    uint64_t slot = stack->top->call->slot;

    if (stack_ends_switch(stack) || to->is_user != step->block->is_user)
        return false;
    if (is_far_return(step->block))
        return to->sp ? to->sp - step->slot <= FAR_RETURN_BYTES : !stack->top->base->suspension;
    return distance_between(slot, to->sp) <= LOCALS_BYTES_MAX;
}
