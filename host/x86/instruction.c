#include "x86/instruction.h"

#include <capstone.h>

#include "support/messages.h"

enum {
    EFER_LME_BIT = 8
};

/* Capstone's details are read in Intel's syntax, in which the destination is the first operand. */
typedef enum {
    FOR_DETAILS,
    FOR_TEXT
} Purpose;

typedef struct {
    csh handle;
    cs_insn *latest;
} Decoder;

static const Decoder *run_decoder(Purpose purpose, const guint8 *bytes, size_t size,
                                  uint64_t address, guint bits)
{
    static const cs_mode modes[] = {CS_MODE_16, CS_MODE_32, CS_MODE_64};
    static Decoder decoders[FOR_TEXT + 1][G_N_ELEMENTS(modes)];
    Decoder *decoder = &decoders[purpose][bits / 32];

    if (!decoder->handle) {
        if (cs_open(CS_ARCH_X86, modes[bits / 32], &decoder->handle) != CS_ERR_OK)
            fail("the Capstone library here cannot read x86 code; install Debian's");
        if (purpose == FOR_TEXT)
            cs_option(decoder->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
        else
            cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
        cs_option(decoder->handle, CS_OPT_SKIPDATA, CS_OPT_ON);
        decoder->latest = cs_malloc(decoder->handle);
    }
    cs_disasm_iter(decoder->handle, &bytes, &size, &address, decoder->latest);
    return decoder;
}

static bool is_in_group(const Decoder *decoder, x86_insn_group group)
{
    return cs_insn_group(decoder->handle, decoder->latest, group);
}

static Flow flow_of(const Decoder *decoder, guint bits)
{
    switch (decoder->latest->id) {
    case X86_INS_CALL:
    case X86_INS_LCALL:
        return FLOW_CALLS;
    case X86_INS_LOOP:
    case X86_INS_LOOPE:
    case X86_INS_LOOPNE:
        return FLOW_BRANCHES;
    case X86_INS_JMP:
        return FLOW_JUMPS;
    case X86_INS_LJMP:
        return FLOW_JUMPS_FAR;
    case X86_INS_RET:
        return FLOW_RETURNS;
    case X86_INS_IRET:
        return bits == 16 ? FLOW_RETURNS_FROM_INTERRUPT : FLOW_IS_LOST;
    case X86_INS_IRETD:
    case X86_INS_IRETQ:
        return FLOW_RETURNS_FROM_INTERRUPT;
    default:
        if (is_in_group(decoder, X86_GRP_JUMP))
            return FLOW_BRANCHES;
        /* Capstone's versions number sysret, ud1 and their like differently. */
        return is_in_group(decoder, X86_GRP_RET) || is_in_group(decoder, X86_GRP_IRET) ||
                       g_str_has_prefix(decoder->latest->mnemonic, "ud")
                   ? FLOW_IS_LOST
                   : FLOW_GOES_ON;
    }
}

static bool sets_lme(unsigned id, x86_reg destination, gint64 constant)
{
    if (id == X86_INS_BTS)
        return constant == EFER_LME_BIT;
    if (destination == X86_REG_AH)
        return constant & 1;
    return (destination == X86_REG_AX || destination == X86_REG_EAX) &&
           constant & 1 << EFER_LME_BIT;
}

/* For a mov, an or, a bts or a lea. */
static Operation assignment_of(const cs_insn *decoded)
{
    const cs_x86_op *operands = decoded->detail->x86.operands, *source = operands + 1;
    x86_reg destination = operands->type == X86_OP_REG ? operands->reg : X86_REG_INVALID;

    if (destination == X86_REG_CR0 || destination == X86_REG_CR3)
        return destination == X86_REG_CR0 ? OPERATION_WRITE_CR0 : OPERATION_WRITE_CR3;
    if (source->type == X86_OP_IMM)
        return sets_lme(decoded->id, destination, source->imm) ? OPERATION_SET_LME
                                                               : OPERATION_OTHER;

    bool has_index = source->mem.index != X86_REG_INVALID && source->mem.index != X86_REG_EIZ;
    bool keeps_value = decoded->id == X86_INS_LEA
                           ? source->mem.base == destination && source->mem.disp == 0 && !has_index
                           : decoded->id == X86_INS_MOV && source->type == X86_OP_REG &&
                                 source->reg == destination;
    return keeps_value ? OPERATION_PADDING : OPERATION_OTHER;
}

static Operation operation_of(const cs_insn *decoded)
{
    static const Operation by_id[X86_INS_ENDING] = {
        [X86_INS_NOP] = OPERATION_PADDING,   [X86_INS_ENDBR32] = OPERATION_ENDBR,
        [X86_INS_ENDBR64] = OPERATION_ENDBR, [X86_INS_HLT] = OPERATION_HLT,
        [X86_INS_STI] = OPERATION_STI,       [X86_INS_POPF] = OPERATION_POPF,
        [X86_INS_POPFD] = OPERATION_POPF,    [X86_INS_POPFQ] = OPERATION_POPF,
        [X86_INS_INT] = OPERATION_INT,       [X86_INS_LGDT] = OPERATION_LGDT,
        [X86_INS_LIDT] = OPERATION_LIDT,     [X86_INS_WRMSR] = OPERATION_WRMSR};
    unsigned id = decoded->id;

    if (id == X86_INS_MOV || id == X86_INS_OR || id == X86_INS_BTS || id == X86_INS_LEA)
        return assignment_of(decoded);
    if (id != X86_INS_RET && g_str_has_prefix(decoded->mnemonic, "rep"))
        return OPERATION_REPEATED;
    return by_id[id];
}

Instruction decode_instruction(const guint8 *bytes, guint32 size, Address address, guint bits)
{
    const Decoder *decoder = run_decoder(FOR_DETAILS, bytes, size, address, bits);
    const cs_insn *decoded = decoder->latest;
    const cs_x86 *x86 = &decoded->detail->x86;
    Instruction instruction = {address,
                               bytes,
                               (guint8)decoded->size,
                               (guint8)bits,
                               .operation = OPERATION_DATA,
                               .stack = stack_effect_of(decoder->handle, decoded, bits)};

    if (decoded->id == X86_INS_INVALID)
        return instruction;
    instruction.operation = operation_of(decoded);
    instruction.flow = flow_of(decoder, bits);
    for (guint i = x86->op_count; i-- > 0;)
        if (x86->operands[i].type == X86_OP_IMM)
            instruction.constant = (guint64)x86->operands[i].imm;
    if (instruction.flow != FLOW_GOES_ON && instruction.flow <= FLOW_JUMPS_FAR &&
        x86->operands->type == X86_OP_IMM) {
        /* A far one has the segment first. */
        instruction.has_target = x86->op_count == 1;
        instruction.target = (Address)x86->operands[!instruction.has_target].imm;
    }
    return instruction;
}

char *instruction_text(const Instruction *instruction)
{
    const cs_insn *decoded = run_decoder(FOR_TEXT, instruction->bytes, instruction->size,
                                         instruction->address, instruction->bits)
                                 ->latest;

    return g_strchomp(g_strdup_printf("%-7s %s", decoded->mnemonic, decoded->op_str));
}

void disassemble_into(GArray *instructions, const guint8 *bytes, guint32 size, Address address,
                      guint bits)
{
    for (guint32 at = 0; at < size;) {
        Instruction instruction = decode_instruction(bytes + at, size - at, address + at, bits);

        g_array_append_val(instructions, instruction);
        at += instruction.size;
    }
}

GArray *disassemble(const guint8 *bytes, guint32 size, Address address, guint bits)
{
    GArray *instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));

    disassemble_into(instructions, bytes, size, address, bits);
    return instructions;
}
