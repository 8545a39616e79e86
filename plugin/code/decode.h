/* What an x86 instruction does to the flow of control, from its bytes. QEMU has told its size,
 * which spares us knowing the CPU's mode, and even tells something of that mode. */
#ifndef PLUGIN_DECODE_H
#define PLUGIN_DECODE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FLOW_ON,     /* to the next instruction */
    FLOW_BRANCH, /* to that, or to the target */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_FAR_JUMP,
    FLOW_TRAP, /* int, syscall, sysenter and the far call */
    FLOW_FAR_RETURN,
    FLOW_TRAP_RETURN, /* iret, sysret, sysexit and rsm */
    FLOW_HALT,
    FLOW_REMAP /* on, but addresses may mean something else from here */
} Flow;

static inline bool flow_is_far(Flow flow)
{
    return flow >= FLOW_FAR_JUMP && flow <= FLOW_TRAP_RETURN;
}

enum {
    MODE_16 = 1,
    MODE_32 = 2,
    MODE_64 = 4,
    ANY_MODE = MODE_16 | MODE_32 | MODE_64
};

typedef enum {
    SP_KEPT,
    SP_FROM_BP, /* as at a function's end */
    SP_LOADED   /* with what may be another stack */
} SpLoad;

/* What an instruction does to interrupts and segments, as bits. */
typedef enum {
    CONTROL_CLI = 1,
    CONTROL_STI = 2,
    CONTROL_POPF = 4, /* which QEMU ends a block with */
    CONTROL_LIDT = 8,
    CONTROL_SS = 16 /* a load of it, which ends a block too */
} Control;

typedef struct {
    Flow flow;
    Control control; /* or 0 */
    bool is_direct;  /* it has a target, at this distance from its end */
    int32_t displacement;
    bool wraps;        /* in a segment of 64 KiB */
    bool cannot_fault; /* false if in doubt */
    SpLoad sp_load;
    uint16_t releases; /* bytes of arguments, by a return */
    bool is_int, is_breakpoint, is_out, is_pause;
    uint8_t vector; /* of an int */
    uint8_t fault;  /* the vector of the only exception that it can raise, plus one; or 0 */
    uint8_t port;   /* of an out; 0 if DX has it */
    unsigned modes; /* in which it can have this size */
} Instruction;

Instruction decode(const uint8_t *bytes, unsigned size);

#endif
