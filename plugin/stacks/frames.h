/* The shadow stacks. A frame is a call, a jump or a trap that has not returned, and knows the frame
 * outside it. Frames are shared and counted, so a stack that a task has left stays whole for as
 * long as anything can lead back to it. */
#ifndef PLUGIN_FRAMES_H
#define PLUGIN_FRAMES_H

#include "plugin/code/blocks.h"

typedef enum {
    FRAME_CALL,
    FRAME_PUSHED_CALL, /* a jump to a function, with more on the stack than a return address */
    FRAME_TAIL_CALL,
    FRAME_TRAP,
    FRAME_SWITCH, /* the stack was left for another; nothing runs inside this */
    FRAME_ROOT,
    FRAME_UNKNOWN /* a root that stands for callers which were not seen */
} FrameKind;

typedef struct Frame {
    struct Frame *parent;
    struct Frame *call;  /* itself; for a tail call, the frame whose return address it took over */
    struct Frame *base;  /* the innermost trap or root */
    const Block *block;  /* that called, jumped or was interrupted; NULL if none is known */
    const Block *callee; /* the first that ran inside it; or NULL */
    uint64_t slot;       /* the stack pointer at that moment, which is at the return address */
    uint64_t returns_to; /* or NOWHERE */

    /* The latest block inside it that loaded the stack pointer or CR3, or NULL; and the address
     * space before the first. */
    const Block *loader;
    uint64_t space;

    struct Context *context;       /* NULL until it is asked for */
    struct Suspension *suspension; /* of a trap or a switch; it is freed with the frame */
    uint32_t depth;                /* from 0 for a root, once a trace has seen it */
    uint32_t references;
    uint32_t serial;      /* for hashing, since its address differs from run to run */
    uint32_t level;       /* how many frames lie between it and its base, itself included */
    uint16_t instruction; /* in the block */
    uint8_t kind;
    bool is_repeat;  /* a tail call that the next one may replace */
    bool is_private; /* only spares lead to it, so it may be overwritten once it has ended */
} Frame;

enum {
    SPARE_FRAMES = 256
};

typedef struct {
    Frame *first; /* of those that this CPU has freed */
    unsigned count, made;
    Frame *spares[SPARE_FRAMES]; /* the latest at each level */
} FramePool;

/* With one reference. It stands at the block's last instruction, and has no slot yet. */
Frame *frame_new(FramePool *pool, FrameKind kind, Frame *parent, const Block *block);
/* Likewise for a call, but it is the pool's, and the next one at its level overwrites it unless it
 * has been retained. */
Frame *frame_spare(FramePool *pool, FrameKind kind, Frame *parent, const Block *block);
/* These two take NULL too. */
Frame *frame_retain(Frame *frame);
void frame_release(FramePool *pool, Frame *frame);

static inline bool frame_is_call(const Frame *frame)
{
    return frame->kind <= FRAME_PUSHED_CALL;
}

/* Whether they came by the same calls, at the same places on the stack. */
bool frames_are_alike(const Frame *a, const Frame *b);
/* Of the calls since the latest trap, the one whose slot is nearest below that place; or NULL. */
Frame *frame_below(const Frame *top, uint64_t sp);
/* Copies the calls that lie inside `outer` onto another frame. Returns one reference. */
Frame *frames_graft(FramePool *pool, const Frame *top, const Frame *outer, Frame *onto);
/* Likewise onto a new root, which takes the place of `outer`. */
Frame *frames_uproot(FramePool *pool, const Frame *top, const Frame *outer, FrameKind kind);

#endif
