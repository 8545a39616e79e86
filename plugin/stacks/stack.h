/* One CPU's shadow stack, through calls and returns that stay on it. */
#ifndef PLUGIN_STACK_H
#define PLUGIN_STACK_H

#include "plugin/stacks/frames.h"
#include "plugin/stacks/machine.h"
#include "plugin/stacks/tasks.h"

enum {
    /* How far the stack pointer may differ between two calls that one function makes. */
    ARGUMENT_BYTES = 256,
    LOCALS_BYTES_MAX = 1 << 16,
    SWITCH_CODE_BYTES = 256, /* from a load of the stack pointer to the jump that ends the switch */
    FRAMES_CACHED = 1024,
    RING_CALLS = 32
};

/* What is known of the block that is running, or has just run. */
typedef struct {
    const Block *block;
    /* Where its call pushed or its return popped; or the stack pointer before a far transfer. */
    uint64_t slot;
    uint32_t access; /* QEMU's description of the push or pop */
    uint16_t begun;  /* instructions */
    bool has_slot;
    uint8_t traps; /* that QEMU has told of since */
} Step;

typedef struct {
    const Block *block; /* or NULL */
    unsigned instruction;
} Site;

typedef struct {
    const Block *site, *callee;
} RingCall;

/* The latest calls. */
typedef struct {
    unsigned count; /* of all */
    RingCall calls[RING_CALLS];
} CallRing;

typedef struct {
    Frame *top;      /* kept alive by `cache`, `pool` or `held`, or by a frame inside it */
    bool is_entered; /* nothing has run since the call or trap that made it */
    bool knows_base;
    Step step;
    uint64_t base;     /* of the stack's segment */
    uint64_t bases[2]; /* the latest of the kernel and of user code */
    uint64_t space;
    Task *task;
    Site resumed; /* where the stack had been suspended, if the latest step resumed one */

    unsigned cpu;
    CallRing calls;
    Frame *held;
    FramePool pool;
    Frame *cache[FRAMES_CACHED]; /* a loop makes the same frames again and again */
} Stack;

/* Who is told of what the stacks find, once the stack has changed. Each may be NULL. */
typedef struct {
    void (*start)(Stack *stack);
    void (*enter_trap)(Stack *stack, Frame *trap);
    /* Traps may have ended, and another task may run. The one before stopped where `left` says. */
    void (*move)(Stack *stack, const Frame *left);
} StackObserver;

extern StackObserver stack_observer;

static inline void stack_tell_of_move(Stack *stack, const Frame *left)
{
    if (stack_observer.move)
        stack_observer.move(stack, left);
}

/* Begins afresh, as a new task with no callers. */
void stack_start(Stack *stack, const Block *first);
void stack_switch(Stack *stack, Frame *top);
/* A new root, of either kind, with the stack pointer at `sp`. */
void stack_begin(Stack *stack, FrameKind kind, const Block *first, uint64_t sp);

/* From the callbacks of a call's store or a return's load, and before a far transfer. */
void stack_see_access(Stack *stack, const Block *block, uint32_t access, uint64_t address);
void stack_see_far_transfer(Stack *stack, const Block *block);

/* After a block that loaded the stack pointer; and after one that may have changed CR3. */
void stack_note_load(Stack *stack, const Block *block);
void stack_note_space(Stack *stack, const Block *block);

/* After a call that has its slot. */
void stack_call(Stack *stack, const Block *from, const Block *to);
/* After a return that has its slot. False, with nothing changed, unless it is plainly the top's. */
bool stack_return(Stack *stack, const Block *to);
/* Likewise, but for any return that the top frame explains. It may have ended pushed calls. */
bool stack_return_nearby(Stack *stack, const Block *to);
/* After a jump, with the stack pointer at `sp`, or 0 if that is not known. */
void stack_jump(Stack *stack, const Block *from, const Block *to, uint64_t sp);
/* False, with nothing changed, unless the jump has led into a caller, above the calls inside it. */
bool stack_jump_to_caller(Stack *stack, const Block *to);
/* The stack has shrunk to `sp` with no return, as by longjmp. That is believed only if one of its
 * functions made a call from about there, or had that part of the stack and holds the block, which
 * may be NULL. Returns the outermost call that has ended; or NULL, if this is another stack. */
const Frame *stack_unwind(Stack *stack, uint64_t sp, const Block *block);

/* Whether the step ends a routine that loaded the stack pointer. */
bool stack_ends_switch(const Stack *stack);
/* Whether the step, by all appearances, leaves the stack pointer on the running stack. */
bool stack_is_kept(const Stack *stack, const Destination *to);

static inline bool is_far_return(const Block *block)
{
    return block->flow == FLOW_FAR_RETURN || block->flow == FLOW_TRAP_RETURN;
}

static inline uint64_t distance_between(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b);
}

static inline uint64_t stack_return_address(const Stack *stack)
{
    return stack->top->call->returns_to;
}

/* The stack pointer after a return that has its slot. */
static inline uint64_t step_sp_after_return(const Step *step)
{
    return step->slot + (1U << qemu_plugin_mem_size_shift(step->access)) + step->block->releases;
}

#endif
