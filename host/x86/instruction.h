/* x86 machine code as instructions. `bits` is the mode that it runs in: 16, 32 or 64. */
#ifndef X86_INSTRUCTION_H
#define X86_INSTRUCTION_H

#include "support/address.h"
#include "x86/stack_effect.h"

typedef enum {
    FLOW_GOES_ON,
    FLOW_CALLS,
    FLOW_BRANCHES,
    /* These never lead to the next instruction. */
    FLOW_JUMPS,
    FLOW_JUMPS_FAR,
    FLOW_RETURNS,
    FLOW_RETURNS_FROM_INTERRUPT,
    FLOW_IS_LOST /* a far return, sysexit, ud2 and the like */
} Flow;

/* Those that someone asks for. */
typedef enum {
    OPERATION_OTHER,
    OPERATION_DATA, /* a byte that begins no instruction */
    OPERATION_PADDING,
    OPERATION_REPEATED, /* a string instruction with a rep prefix */
    OPERATION_ENDBR,
    OPERATION_HLT,
    OPERATION_STI,
    OPERATION_POPF,
    OPERATION_INT,
    OPERATION_LGDT,
    OPERATION_LIDT,
    OPERATION_WRITE_CR0,
    OPERATION_WRITE_CR3,
    OPERATION_SET_LME, /* sets the bit of EAX that stands for long mode in EFER */
    OPERATION_WRMSR
} Operation;

typedef struct {
    Address address;
    const guint8 *bytes;
    guint8 size, bits;
    bool has_target;  /* it is a direct near call, branch or jump */
    Address target;   /* of that, or the offset of a direct far one; otherwise 0 */
    guint64 constant; /* its first operand that is one, or 0 */
    Flow flow;
    Operation operation;
    StackEffect stack;
} Instruction;

static inline bool ends_flow(const Instruction *instruction)
{
    return instruction->flow >= FLOW_JUMPS;
}

/* The first instruction of these bytes, of which there is at least one. */
Instruction decode_instruction(const guint8 *bytes, guint32 size, Address address, guint bits);
/* In the GNU assembler's syntax, for the caller to free. */
char *instruction_text(const Instruction *instruction);

/* An array of Instruction that covers every byte. */
GArray *disassemble(const guint8 *bytes, guint32 size, Address address, guint bits);
void disassemble_into(GArray *instructions, const guint8 *bytes, guint32 size, Address address,
                      guint bits);

#endif
