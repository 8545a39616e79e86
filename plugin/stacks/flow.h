/* Moves the shadow stack along, from the block that has run to the next. */
#ifndef PLUGIN_FLOW_H
#define PLUGIN_FLOW_H

#include "plugin/stacks/stack.h"

/* QEMU itself breaks a block off: after a device access, or to run an instruction afresh. */
bool flow_repeats_instruction(const Step *step, const Block *to);
/* The stack's step must have its block, and how much of that began. */
void flow_follow(Stack *stack, const Block *to);

/* The same, but quicker, for a whole block that ends in a near call, return or jump which has had
 * its effect, and that leaves the stack pointer alone otherwise. */
void flow_follow_near(Stack *stack, Block *from, const Block *to);

#endif
