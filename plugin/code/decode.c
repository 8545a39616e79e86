#include "plugin/code/decode.h"

#include <string.h>

enum {
    ESCAPE = 0x0f, /* two-byte opcodes are 0x0fXX here */
    OPERAND_SIZE = 0x66,
    DIVIDE_ERROR = 0, /* these three are vectors */
    BREAKPOINT = 3,
    INVALID_OPCODE = 6,
    SP = 4,
    BP = 5
};

typedef struct {
    unsigned opcode, rex;
    bool has_operand_size, has_repeat, has_lock;
    const uint8_t *operands;
    unsigned operand_bytes;
    unsigned reg, rm; /* of the ModRM byte, if the first operand is one */
    bool rm_is_register;
} Parts;

static bool within(unsigned opcode, unsigned first, unsigned last)
{
    return opcode >= first && opcode <= last;
}

static bool is_prefix(uint8_t byte)
{
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
                                       0x66, 0x67, 0xf0, 0xf2, 0xf3};

    /* Where 0x40 to 0x4f are not REX they are whole instructions, and nothing follows them. */
    return within(byte, 0x40, 0x4f) || memchr(prefixes, byte, sizeof prefixes);
}

static Parts split(const uint8_t *bytes, unsigned size)
{
    const uint8_t *end = bytes + size;
    Parts parts = {0};

    for (; bytes + 1 < end && is_prefix(*bytes); bytes++) {
        parts.rex = within(*bytes, 0x40, 0x4f) ? *bytes : 0;
        parts.has_operand_size |= *bytes == OPERAND_SIZE;
        parts.has_repeat |= *bytes == 0xf2 || *bytes == 0xf3;
        parts.has_lock |= *bytes == 0xf0;
    }
    parts.opcode = *bytes++;
    if (parts.opcode == ESCAPE && bytes < end)
        parts.opcode = ESCAPE << 8 | *bytes++;
    parts.operands = bytes;
    parts.operand_bytes = (unsigned)(end - bytes);
    if (bytes < end) {
        parts.rm_is_register = *bytes >> 6 == 3;
        parts.reg = *bytes >> 3 & 7;
        parts.rm = *bytes & 7;
    }
    return parts;
}

static bool is_conditional(unsigned opcode)
{
    return within(opcode, 0x70, 0x7f) || within(opcode, 0xe0, 0xe3) ||
           within(opcode, 0x0f80, 0x0f8f);
}

static bool is_repeated(const Parts *parts)
{
    unsigned opcode = parts->opcode;

    return parts->has_repeat &&
           (within(opcode, 0x6c, 0x6f) || within(opcode, 0xa4, 0xa7) || within(opcode, 0xaa, 0xaf));
}

static Flow flow_of_group_7(const Parts *parts)
{
    enum {
        MWAIT = 0xc9,
        LMSW = 6,
        INVLPG = 7
    };

    if (parts->operand_bytes && parts->operands[0] == MWAIT)
        return FLOW_HALT;
    return parts->reg == LMSW || (parts->reg == INVLPG && !parts->rm_is_register) ? FLOW_REMAP
                                                                                  : FLOW_ON;
}

static Flow flow_of(const Parts *parts)
{
    static const Flow group_5[8] = {[2] = FLOW_CALL, FLOW_TRAP, FLOW_JUMP, FLOW_FAR_JUMP};

    switch (parts->opcode) {
    case 0xe8:
        return FLOW_CALL;
    case 0xe9:
    case 0xeb:
        return FLOW_JUMP;
    case 0xea:
        return FLOW_FAR_JUMP;
    case 0xff:
        return group_5[parts->reg];
    case 0xc2:
    case 0xc3:
        return FLOW_RETURN;
    case 0xca:
    case 0xcb:
        return FLOW_FAR_RETURN;
    case 0x9a:   /* lcall */
    case 0xcc:   /* int3 */
    case 0xcd:   /* int */
    case 0x0f05: /* syscall */
    case 0x0f34: /* sysenter */
        return FLOW_TRAP;
    case 0xcf:   /* iret */
    case 0x0f07: /* sysret */
    case 0x0f35: /* sysexit */
    case 0x0faa: /* rsm */
        return FLOW_TRAP_RETURN;
    case 0xf4:
        return FLOW_HALT;
    case 0x0f01:
        return flow_of_group_7(parts);
    case 0x0f22: /* to a control register */
        return FLOW_REMAP;
    default:
        return is_conditional(parts->opcode) || is_repeated(parts) ? FLOW_BRANCH : FLOW_ON;
    }
}

static bool is_relative(unsigned opcode)
{
    return opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb || is_conditional(opcode);
}

static int32_t signed_operand(const Parts *parts)
{
    uint32_t value = 0, sign = 0;

    for (unsigned i = 0; i < parts->operand_bytes && i < sizeof value; i++) {
        value |= (uint32_t)parts->operands[i] << 8 * i;
        sign = 0x80U << 8 * i;
    }
    return (int32_t)((value ^ sign) - sign);
}

/* The common arithmetic, moves and shifts. */
static bool only_computes(const Parts *parts)
{
    unsigned opcode = parts->opcode;

    if (opcode < 0x40)
        return opcode % 8 < 4 ? parts->rm_is_register : opcode % 8 < 6;
    if (within(opcode, 0x40, 0x4f) || within(opcode, 0x90, 0x99) || within(opcode, 0xb0, 0xbf) ||
        opcode == 0xa8 || opcode == 0xa9 || opcode == 0x8d || opcode == 0x0f1f)
        return true;
    if (!parts->rm_is_register)
        return false;
    if (opcode == 0xf6 || opcode == 0xf7)
        return parts->reg < 6; /* not the divisions */
    return within(opcode, 0x80, 0x8b) || within(opcode, 0xd0, 0xd3) || opcode == 0xc0 ||
           opcode == 0xc1 || opcode == 0x69 || opcode == 0x6b || opcode == 0x0faf ||
           within(opcode, 0x0f40, 0x0f4f) || within(opcode, 0x0f90, 0x0f9f) ||
           (opcode & ~9U) == 0x0fb6 || ((opcode == 0xff || opcode == 0xfe) && parts->reg < 2);
}

static SpLoad sp_load_of(const Parts *parts)
{
    enum {
        REX_B = 1,
        REX_R = 4
    };
    unsigned reg = parts->reg + (parts->rex & REX_R ? 8 : 0);
    unsigned rm = parts->rm_is_register ? parts->rm + (parts->rex & REX_B ? 8 : 0) : ~0U;

    switch (parts->opcode) {
    case 0xc9: /* leave */
        return SP_FROM_BP;
    case 0x89: /* mov */
        return rm != SP ? SP_KEPT : reg == BP ? SP_FROM_BP : SP_LOADED;
    case 0x8b:
    case 0x0fb2: /* lss */
        return reg != SP ? SP_KEPT : rm == BP ? SP_FROM_BP : SP_LOADED;
    case 0x87: /* xchg */
        return reg == SP || rm == SP ? SP_LOADED : SP_KEPT;
    case 0xc7: /* mov of a constant */
        return rm == SP ? SP_LOADED : SP_KEPT;
    case 0x58 + SP: /* pop */
    case 0x90 + SP: /* xchg */
    case 0xb8 + SP: /* mov of a constant */
        return parts->rex & REX_B ? SP_KEPT : SP_LOADED;
    default:
        return SP_KEPT;
    }
}

static Control control_of(const Parts *parts)
{
    enum {
        SS = 2,
        LIDT = 3
    };

    switch (parts->opcode) {
    case 0xfa:
        return CONTROL_CLI;
    case 0xfb:
        return CONTROL_STI;
    case 0x9d:
        return CONTROL_POPF;
    case 0x17: /* pop */
        return CONTROL_SS;
    case 0x8e: /* mov */
        return parts->reg == SS ? CONTROL_SS : 0;
    case 0x0f01:
        return parts->reg == LIDT && !parts->rm_is_register ? CONTROL_LIDT : 0;
    default:
        return 0;
    }
}

static uint8_t fault_of(const Parts *parts)
{
    if (parts->opcode == 0x0f0b) /* ud2 */
        return INVALID_OPCODE + 1;
    if ((parts->opcode | 1) == 0xf7 && parts->rm_is_register && parts->reg >= 6 && !parts->has_lock)
        return DIVIDE_ERROR + 1;
    return 0;
}

static unsigned possible_modes(const Parts *parts)
{
    unsigned opcode = parts->opcode;

    if (parts->rex)
        return MODE_64;
    if (within(opcode, 0x40, 0x4f) || opcode == 0x60 || opcode == 0x61)
        return MODE_16 | MODE_32;
    if (opcode == 0xea || opcode == 0x9a) /* an offset and a selector */
        return (parts->operand_bytes == 4) != parts->has_operand_size ? MODE_16 : MODE_32;
    /* These have one operand, of the mode's own width unless a prefix says the other. */
    if (within(opcode, 0xb8, 0xbf) || within(opcode, 0x0f80, 0x0f8f) || opcode == 0xe8 ||
        opcode == 0xe9 || opcode == 0x68 || (opcode < 0x40 && opcode % 8 == 5))
        return (parts->operand_bytes == 2) != parts->has_operand_size ? MODE_16 : MODE_32 | MODE_64;
    return ANY_MODE;
}

Instruction decode(const uint8_t *bytes, unsigned size)
{
    Parts parts = split(bytes, size);
    Instruction instruction = {
        .flow = flow_of(&parts),
        .control = control_of(&parts),
        .cannot_fault = only_computes(&parts) && !parts.has_lock,
        .sp_load = sp_load_of(&parts),
        .releases = parts.opcode == 0xc2 ? (uint16_t)signed_operand(&parts) : 0,
        .is_int = parts.opcode == 0xcc || parts.opcode == 0xcd,
        .is_breakpoint = parts.opcode == 0xcc,
        .vector = parts.opcode == 0xcd ? (uint8_t)signed_operand(&parts) : BREAKPOINT,
        .fault = fault_of(&parts),
        .is_out = within(parts.opcode, 0xe6, 0xe7) || within(parts.opcode, 0xee, 0xef),
        .is_pause = parts.opcode == 0x90 && parts.has_repeat,
        .port = within(parts.opcode, 0xe6, 0xe7) ? bytes[size - 1] : 0,
        .modes = possible_modes(&parts),
    };

    if (is_repeated(&parts)) {
        instruction.is_direct = true;
        instruction.displacement = -(int32_t)size;
    } else if (is_relative(parts.opcode)) {
        instruction.is_direct = true;
        instruction.displacement = signed_operand(&parts);
        instruction.wraps = parts.operand_bytes == 2;
    }
    return instruction;
}
