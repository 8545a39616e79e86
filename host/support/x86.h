/* What i386 and x86-64 have in common, for code that looks at bytes without a disassembler. */
#ifndef SUPPORT_X86_H
#define SUPPORT_X86_H

#include <string.h>

#include "support/address.h"

enum {
    PAGE_BYTES = 4096,
    EFLAGS_INTERRUPTS = 1 << 9,
    CALL_BYTES = 5 /* of a direct call or a long jump */
};

enum {
    OPCODE_POPF = 0x9d,
    OPCODE_RET_POPPING = 0xc2,
    OPCODE_RET = 0xc3,
    OPCODE_INT = 0xcd,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_HLT = 0xf4,
    OPCODE_STI = 0xfb
};

/* Where the call or jump at this address leads. The sum wraps at 64 bits. */
static inline Address call_target(const guint8 bytes[CALL_BYTES], Address address)
{
    gint32 distance;

    memcpy(&distance, bytes + 1, sizeof distance);
    return address + CALL_BYTES + (Address)GINT32_FROM_LE(distance);
}

#endif
