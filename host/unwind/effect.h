/* What one i386 instruction does to the stack, and where it leads. */
#ifndef UNWIND_EFFECT_H
#define UNWIND_EFFECT_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STACK_MOVES,        /* ESP grows by `amount`, which may be 0 */
    STACK_PUSHES,       /* the same, and what lies between is written */
    STACK_POPS,         /* the same, and it is read */
    STACK_OPENS_FRAME,  /* EBP becomes ESP */
    STACK_CLOSES_FRAME, /* ESP becomes EBP plus `amount` */
    STACK_LEAVES,       /* the same with 0, and then EBP is popped */
    STACK_IS_LOST       /* ESP changes in some other way */
} StackEffect;

typedef enum {
    FLOW_GOES_ON,
    FLOW_CALLS,
    FLOW_BRANCHES,
    FLOW_JUMPS,
    FLOW_RETURNS,
    FLOW_RETURNS_FROM_INTERRUPT,
    FLOW_IS_LOST /* it cannot be followed, or this is data */
} Flow;

typedef struct {
    guint32 address, size;
    Flow flow;
    guint32 target; /* of a call, branch or jump, or 0 if that is indirect */
    StackEffect stack;
    gint32 amount;
    int ebp_place; /* of EBP's word among the bytes pushed or popped, or -1 */
    bool spoils_ebp;
    bool starts_stack; /* it loads ESP with a fixed address, or clears EBP */
    bool is_padding;
} Effect;

/* Appends an Effect for every instruction. */
void effects_add(GArray *effects, const guint8 *code, guint32 size, guint32 address);

#endif
