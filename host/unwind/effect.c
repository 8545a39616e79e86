#include "unwind/effect.h"

#include <capstone.h>

enum {
    WORD = 4,
    PUSHA_BYTES = 32,
    EBP_IN_PUSHA = 8,
    OPERAND_SIZE_PREFIX = 0x66
};

static bool is_register(const cs_x86_op *operand, x86_reg name)
{
    return operand->type == X86_OP_REG && operand->reg == name;
}

static bool is_address(const cs_x86_op *operand, x86_reg base)
{
    return operand->type == X86_OP_MEM && operand->mem.base == base &&
           operand->mem.index == X86_REG_INVALID;
}

static bool writes(csh decoder, const cs_insn *instruction, x86_reg whole, x86_reg half)
{
    cs_regs read, written;
    guint8 read_count, count;

    if (cs_regs_access(decoder, instruction, read, &read_count, written, &count) != CS_ERR_OK)
        return true;
    while (count-- > 0)
        if (written[count] == whole || written[count] == half)
            return true;
    return false;
}

static Flow flow_of(csh decoder, const cs_insn *instruction)
{
    switch (instruction->id) {
    case X86_INS_CALL:
        return FLOW_CALLS;
    case X86_INS_JMP:
        return FLOW_JUMPS;
    case X86_INS_RET:
        return FLOW_RETURNS;
    case X86_INS_IRETD:
        return FLOW_RETURNS_FROM_INTERRUPT;
    case X86_INS_LOOP:
    case X86_INS_LOOPE:
    case X86_INS_LOOPNE:
        return FLOW_BRANCHES;
    case X86_INS_LJMP:
    case X86_INS_LCALL:
    case X86_INS_RETF:
    case X86_INS_IRET:
    case X86_INS_SYSEXIT:
    case X86_INS_ENTER:
    case X86_INS_UD2:
        return FLOW_IS_LOST;
    default:
        return cs_insn_group(decoder, instruction, X86_GRP_JUMP) ? FLOW_BRANCHES : FLOW_GOES_ON;
    }
}

/* False if it is neither a push nor a pop. */
static bool read_transfer(const cs_insn *instruction, Effect *effect)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    bool pushes = g_str_has_prefix(instruction->mnemonic, "push");

    if (!pushes &&
        (!g_str_has_prefix(instruction->mnemonic, "pop") || instruction->id == X86_INS_POPCNT))
        return false;

    bool is_all = instruction->id == X86_INS_PUSHAL || instruction->id == X86_INS_POPAL;
    gint32 bytes = is_all ? PUSHA_BYTES : WORD;
    effect->stack = pushes ? STACK_PUSHES : STACK_POPS;
    effect->amount = pushes ? -bytes : bytes;
    effect->ebp_place = is_all ? EBP_IN_PUSHA : is_register(x86->operands, X86_REG_EBP) ? 0 : -1;
    if (x86->prefix[2] == OPERAND_SIZE_PREFIX ||
        (!pushes && is_register(x86->operands, X86_REG_ESP)))
        effect->stack = STACK_IS_LOST;
    return true;
}

static void read_write_of_esp(const cs_insn *instruction, Effect *effect)
{
    const cs_x86_op *source = &instruction->detail->x86.operands[1];
    unsigned id = is_register(source - 1, X86_REG_ESP) ? instruction->id : X86_INS_INVALID;
    bool is_constant = source->type == X86_OP_IMM;

    effect->stack = STACK_IS_LOST;
    if ((id == X86_INS_ADD || id == X86_INS_SUB) && is_constant) {
        effect->stack = STACK_MOVES;
        effect->amount = (gint32)(id == X86_INS_ADD ? source->imm : -source->imm);
    } else if (id == X86_INS_LEA &&
               (is_address(source, X86_REG_ESP) || is_address(source, X86_REG_EBP))) {
        effect->stack = source->mem.base == X86_REG_ESP ? STACK_MOVES : STACK_CLOSES_FRAME;
        effect->amount = (gint32)source->mem.disp;
    } else if (id == X86_INS_MOV && is_register(source, X86_REG_EBP)) {
        effect->stack = STACK_CLOSES_FRAME;
    } else if ((id == X86_INS_MOV && is_constant) ||
               (id == X86_INS_LEA && is_address(source, X86_REG_INVALID))) {
        effect->starts_stack = true;
    }
}

static bool clears_register(const cs_insn *instruction)
{
    const cs_x86_op *target = instruction->detail->x86.operands, *source = target + 1;

    if (instruction->id == X86_INS_XOR || instruction->id == X86_INS_SUB)
        return is_register(source, target->reg);
    return instruction->id == X86_INS_MOV && source->type == X86_OP_IMM && source->imm == 0;
}

static bool does_nothing(const cs_insn *instruction)
{
    const cs_x86_op *target = instruction->detail->x86.operands, *source = target + 1;

    if (instruction->id == X86_INS_LEA)
        return source->mem.base == target->reg && source->mem.disp == 0;
    return instruction->id == X86_INS_NOP ||
           (instruction->id == X86_INS_MOV && target->type == X86_OP_REG &&
            is_register(source, target->reg));
}

static Effect effect_of(csh decoder, const cs_insn *instruction)
{
    const cs_x86 *x86 = &instruction->detail->x86;
    Effect effect = {.address = (guint32)instruction->address,
                     .size = instruction->size,
                     .flow = FLOW_IS_LOST,
                     .ebp_place = -1};

    /* Zeros would be an add. */
    if (instruction->id == X86_INS_INVALID || (!instruction->bytes[0] && !instruction->bytes[1]))
        return effect;
    effect.flow = flow_of(decoder, instruction);
    if (effect.flow != FLOW_GOES_ON) {
        effect.target = x86->operands[0].type == X86_OP_IMM ? (guint32)x86->operands[0].imm : 0;
    } else if (instruction->id == X86_INS_LEAVE) {
        effect.stack = STACK_LEAVES;
    } else if (instruction->id == X86_INS_MOV && is_register(x86->operands, X86_REG_EBP) &&
               is_register(x86->operands + 1, X86_REG_ESP)) {
        effect.stack = STACK_OPENS_FRAME;
    } else if (!read_transfer(instruction, &effect)) {
        effect.spoils_ebp = writes(decoder, instruction, X86_REG_EBP, X86_REG_BP);
        effect.starts_stack = effect.spoils_ebp && clears_register(instruction);
        effect.is_padding = does_nothing(instruction);
        if (writes(decoder, instruction, X86_REG_ESP, X86_REG_SP))
            read_write_of_esp(instruction, &effect);
    }
    return effect;
}

void effects_add(GArray *effects, const guint8 *code, guint32 size, guint32 address)
{
    uint64_t next = address;
    size_t left = size;
    csh decoder;

    if (cs_open(CS_ARCH_X86, CS_MODE_32, &decoder) != CS_ERR_OK)
        return;
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    cs_option(decoder, CS_OPT_SKIPDATA, CS_OPT_ON);

    cs_insn *instruction = cs_malloc(decoder);
    while (cs_disasm_iter(decoder, &code, &left, &next, instruction)) {
        Effect effect = effect_of(decoder, instruction);

        g_array_append_val(effects, effect);
    }
    cs_free(instruction, 1);
    cs_close(&decoder);
}
