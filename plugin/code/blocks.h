/* The blocks that QEMU translates, each kept once however often it is translated. Hold the lock. */
#ifndef PLUGIN_BLOCKS_H
#define PLUGIN_BLOCKS_H

#include "plugin/code/decode.h"
#include "plugin/code/methods.h"
#include "plugin/code/pages.h"
#include "plugin/code/x86.h"
#include "plugin/qemu.h"

#define NOWHERE UINT64_MAX

typedef struct Block {
    /* First, what each run of it needs. */
    uint64_t address;
    /* Its end and its target, once it has run whole, if going there leaves the stack as it is; or
     * NOWHERE. */
    uint64_t shortcuts[2];
    uint16_t length;       /* in instructions */
    uint16_t always_begun; /* instructions; QEMU's counter tells how many more began */
    uint16_t ever_begun;   /* instructions, in its longest run so far */
    uint16_t triggers;
    uint8_t flow; /* of the last instruction */
    bool is_user;
    bool loads_sp, takes_sp_from_bp;
    bool is_handler;        /* it has been entered by a trap that came unasked */
    bool is_destination;    /* and by an instruction that can lead anywhere */
    bool is_plain_handler;  /* and by any trap that did not switch tasks */
    bool is_tail_call;      /* its jump has been seen to leave the return address on top */
    bool ends_no_call;      /* its direct jump has been seen not to lead back into a caller */
    bool is_predicted;      /* with --cycles: it ends in a near transfer, and no rep */
    uint32_t function_size; /* if it is a function's entry */
    /* These stand for all blocks that begin, and that end, in the same instruction. */
    struct Block *start, *site;
    uint64_t end, target; /* the target is NOWHERE unless the instruction names it */

    const struct Operation *operations; /* with --cycles */
    Page *page;
    Method *method;               /* or NULL */
    struct Block *neighbour;      /* the next in its page of those that are not renamed */
    uint64_t segment;             /* the address less the instruction pointer */
    const struct Block *function; /* of a call's site: the first block of the code that made it */
    uint16_t selector;            /* in CS, when it was first translated */
    uint16_t releases;            /* bytes of arguments, by its return */
    uint16_t only;  /* its PCSAMP_TRIGGERS_ONLY, which leave `triggers` once it has run */
    uint16_t stage; /* of the boot, once `has_stage` */
    bool wraps, ends_in_int, ends_in_breakpoint, ends_in_out, has_stage;
    uint8_t port; /* of that; 0 if DX has it */
    uint8_t bits;
    uint8_t controls;                       /* Control, of all its instructions */
    uint8_t int_vector;                     /* with `ends_in_int` */
    uint8_t traps;                          /* that it has handled, modulo 256 */
    uint16_t vector;                        /* of those, plus one; or 0 */
    uint8_t call;                           /* with PCSAMP_TRIGGER_CALL */
    uint8_t beyond[PCSAMP_INSTRUCTION_MAX]; /* the bytes in the next page */
    uint32_t number;                        /* in the capture; 0 until it is sent */
    uint16_t offsets[];                     /* of each instruction, and of the end */
} Block;

/* Also has QEMU count the block's progress. A translation is one block, unless an inlined function
 * that the user asked for begins or ends in it. Returns how many, in an array that the next call
 * overwrites. */
unsigned blocks_translate(QemuBlock *translation, Block ***pieces);
/* More of its instructions have begun than ever before. */
void block_note_run(Block *block, unsigned begun);
void block_note_plain_jump(Block *block);
/* It has run straight after one that loads the stack pointer: QEMU has only cut the two apart. */
void block_follow_load(Block *block);
/* The same code at another address. */
Block *block_moved(const Block *block, uint64_t address);
/* The method has come or gone: marks the blocks in its range that are now another's as renamed. */
void blocks_check_methods(const Method *method);
/* What stands for one of those now. QEMU still runs it, unless its bytes were written again. */
Block *block_renamed(const Block *block);
/* The site of the call whose return address it begins at; NULL if there is none. */
const Block *block_call_before(const Block *block);

static inline uint64_t block_instruction(const Block *block, unsigned index)
{
    return block->address + block->offsets[index];
}

/* Only the programs that `pcsamp record` was given have functions. */
static inline bool block_is_entry(const Block *block)
{
    return block->triggers & PCSAMP_TRIGGER_FUNCTION;
}

static inline bool block_is_in_function(const Block *block, const Block *entry)
{
    return block->address - entry->address < entry->function_size;
}

static inline bool block_is_shortcut(const Block *from, const Block *to)
{
    return !to->triggers &&
           (to->address == from->shortcuts[0] || to->address == from->shortcuts[1]);
}

static inline bool block_targets(const Block *block, uint64_t address)
{
    enum {
        SEGMENT_SIZE = 1 << 16
    };

    return address == block->target || (block->wraps && (address + SEGMENT_SIZE == block->target ||
                                                         address - SEGMENT_SIZE == block->target));
}

#endif
