/* The unwind table, which the host makes from a program's CFI and the tick looks rules up in.
 *
 *     header | block_count blocks | rule_count rules | row_count rows
 *
 * A block is about 64 KiB of one section's code. Its rows say where in it each rule begins. */
#ifndef FORMAT_UNWIND_H
#define FORMAT_UNWIND_H

#include "format/capture.h"

#define PCSAMP_UNWIND_SYMBOL "pcsamp_unwind_table"

enum {
    PCSAMP_UNWIND_MAGIC = 0x31776e75, /* "unw1" */
    PCSAMP_UNWIND_BLOCK_MAX = 512,
    PCSAMP_UNWIND_BLOCK_BYTES = 0x10000
};

struct pcsamp_unwind_header {
    pcsamp_word magic, block_count, rule_count, row_count;
};

/* In address order. The first row has offset 0. */
struct pcsamp_unwind_block {
    pcsamp_word start, size;
    pcsamp_word first_row, row_count;
    pcsamp_word check; /* pcsamp_unwind_check of the code that the rows were made for */
};

/* What a frame's CFA, the caller's ESP before its call, is counted from. */
enum pcsamp_unwind_base {
    PCSAMP_BASE_ECX,
    PCSAMP_BASE_EDX,
    PCSAMP_BASE_EAX,
    PCSAMP_BASE_ESP,
    PCSAMP_BASE_EBP
};

enum pcsamp_unwind_flag {
    PCSAMP_UNWIND_INDIRECT = 1,     /* the CFA is the word at base + offset */
    PCSAMP_UNWIND_EBP_AT_EBP = 2,   /* the caller's EBP is the word that EBP points to */
    PCSAMP_UNWIND_INTERRUPT = 4,    /* the caller did not call: the CPU pushed its EIP and CS */
    PCSAMP_UNWIND_FRAMELESS = 8,    /* no other flag, based on ESP, and nothing saved below ESP */
    PCSAMP_UNWIND_MAY_BE_ROOT = 16, /* a return address in no known code means there is no caller */
    PCSAMP_UNWIND_REALIGNED = 32 /* gcc's main: INDIRECT from EBP, EBP_AT_EBP, and no other flag */
};

/* How to find the caller. A slot is an offset from the CFA, or PCSAMP_NO_SLOT. */
struct pcsamp_unwind_rule {
    __INT32_TYPE__ offset;
    unsigned char base, flags;
    short eip_slot;
    short ebp_slot; /* none: EBP still has the caller's value */
    short esp_slot; /* none: the caller's ESP is the CFA */
    short ecx_slot; /* for an interrupt, which may have stopped a function that realigns ESP */
    short unused;
};

enum {
    PCSAMP_NO_SLOT = -0x8000
};

/* Every table starts with these. The rest follow with the most used first. */
enum pcsamp_unwind_rule_number {
    PCSAMP_RULE_FRAME,    /* after push %ebp; mov %esp, %ebp */
    PCSAMP_RULE_NONE,     /* the CFI does not say */
    PCSAMP_RULE_OUTERMOST /* there is no caller */
};

#define PCSAMP_FRAME_RULE                                                                          \
    {                                                                                              \
        8, PCSAMP_BASE_EBP, 0, -4, -8, PCSAMP_NO_SLOT, PCSAMP_NO_SLOT, 0                           \
    }

enum {
    PCSAMP_UNWIND_RULE_MAX = 1 << 13
};

struct pcsamp_unwind_row {
    unsigned short offset;
    unsigned short rule : 13;
    unsigned short esp_add_bytes : 3; /* the length of an add to ESP that ends here, or 0 */
};

/* Whether any of the rows leads to a caller. */
static inline int pcsamp_unwind_finds_callers(const struct pcsamp_unwind_row *rows,
                                              pcsamp_word row_count)
{
    for (const struct pcsamp_unwind_row *row = rows; row < rows + row_count; row++)
        if (row->rule != PCSAMP_RULE_NONE && row->rule != PCSAMP_RULE_OUTERMOST)
            return 1;
    return 0;
}

/* Linking the table in moves the data, and so changes the addresses that instructions hold. The
 * check therefore takes only bytes that no link changes: the opcode at which each rule begins, and
 * the add to ESP before it. */
static inline pcsamp_word pcsamp_unwind_check(const unsigned char *code,
                                              const struct pcsamp_unwind_row *rows,
                                              pcsamp_word row_count)
{
    const pcsamp_word fnv_prime = 16777619;
    pcsamp_word check = row_count;

    for (const struct pcsamp_unwind_row *row = rows; row < rows + row_count; row++) {
        if (row->rule == PCSAMP_RULE_NONE)
            continue;
        for (int at = row->offset - row->esp_add_bytes; at <= row->offset; at++)
            check = (check ^ code[at]) * fnv_prime;
    }
    return check;
}

#endif
