#include "plugin/stacks/frames.h"

enum {
    POOL_MAX = 4096 /* one CPU may free what another keeps making */
};

static Frame *add_reference(Frame *frame)
{
    if (frame && is_parallel)
        __atomic_add_fetch(&frame->references, 1, __ATOMIC_RELAXED);
    else if (frame)
        frame->references++;
    return frame;
}

Frame *frame_retain(Frame *frame)
{
    for (Frame *outer = frame; outer && outer->is_private; outer = outer->parent)
        outer->is_private = false;
    return add_reference(frame);
}

/* Field by field: gcc would clear a whole frame with a slow rep stos. */
static Frame *fill(Frame *frame, FrameKind kind, const Block *block)
{
    frame->call = frame->parent && kind == FRAME_TAIL_CALL ? frame->parent->call : frame;
    frame->block = block;
    frame->callee = frame->loader = NULL;
    frame->slot = frame->space = 0;
    frame->returns_to = NOWHERE;
    frame->context = NULL;
    frame->instruction = (uint16_t)(block ? block->length - 1 : 0);
    frame->kind = (uint8_t)kind;
    frame->is_repeat = false;
    return frame;
}

static Frame *allocate(FramePool *pool, FrameKind kind, Frame *parent, bool is_private)
{
    Frame *frame = pool->first;
    bool is_base = !parent || kind > FRAME_TAIL_CALL;

    if (frame) {
        pool->first = frame->parent;
        pool->count--;
    } else {
        frame = g_new0(Frame, 1);
        frame->serial = pool->made++;
    }
    frame->parent = is_private ? add_reference(parent) : frame_retain(parent);
    frame->base = is_base ? frame : parent->base;
    frame->level = is_base ? 0 : parent->level + 1;
    frame->suspension = NULL;
    frame->references = 1;
    frame->is_private = is_private;
    return frame;
}

Frame *frame_new(FramePool *pool, FrameKind kind, Frame *parent, const Block *block)
{
    return fill(allocate(pool, kind, parent, false), kind, block);
}

G_GNUC_NO_INLINE static void renew_spare(FramePool *pool, Frame **spare, Frame *parent)
{
    Frame *replaced = *spare;

    *spare = allocate(pool, FRAME_CALL, parent, true);
    frame_release(pool, replaced);
}

G_ALWAYS_INLINE inline Frame *frame_spare(FramePool *pool, FrameKind kind, Frame *parent,
                                          const Block *block)
{
    Frame **spare = &pool->spares[parent->level % SPARE_FRAMES];

    if (G_UNLIKELY(!*spare || !(*spare)->is_private || (*spare)->parent != parent))
        renew_spare(pool, spare, parent);
    return fill(*spare, kind, block);
}

static bool drop_last_reference(Frame *frame)
{
    if (is_parallel)
        return __atomic_sub_fetch(&frame->references, 1, __ATOMIC_ACQ_REL) == 0;
    return --frame->references == 0;
}

void frame_release(FramePool *pool, Frame *frame)
{
    while (frame && drop_last_reference(frame)) {
        Frame *parent = frame->parent;

        if (frame->suspension)
            g_free(frame->suspension);
        if (pool->count < POOL_MAX) {
            frame->parent = pool->first;
            pool->first = frame;
            pool->count++;
        } else {
            g_free(frame);
        }
        frame = parent;
    }
}

bool frames_are_alike(const Frame *a, const Frame *b)
{
    for (; a != b; a = a->parent, b = b->parent)
        if (!a || !b || a->kind != b->kind || a->block != b->block ||
            a->instruction != b->instruction || (frame_is_call(a) && a->slot != b->slot))
            return false;
    return true;
}

Frame *frame_below(const Frame *top, uint64_t sp)
{
    Frame *nearest = NULL;

    for (Frame *call = top->call; frame_is_call(call); call = call->parent->call)
        if (call->slot < sp && (!nearest || call->slot > nearest->slot))
            nearest = call;
    return nearest;
}

Frame *frames_graft(FramePool *pool, const Frame *top, const Frame *outer, Frame *onto)
{
    g_autoptr(GPtrArray) originals = g_ptr_array_new();

    for (; top != outer; top = top->parent)
        g_ptr_array_add(originals, (void *)top);
    frame_retain(onto);
    for (guint i = originals->len; i-- > 0;) {
        const Frame *original = originals->pdata[i];
        Frame *copy = frame_new(pool, original->kind, onto, original->block);

        copy->callee = original->callee;
        copy->slot = original->slot;
        copy->returns_to = original->returns_to;
        frame_release(pool, onto);
        onto = copy;
    }
    return onto;
}

Frame *frames_uproot(FramePool *pool, const Frame *top, const Frame *outer, FrameKind kind)
{
    Frame *root = frame_new(pool, kind, NULL, NULL), *copy = frames_graft(pool, top, outer, root);

    root->callee = outer->callee;
    root->slot = outer->slot;
    frame_release(pool, root);
    return copy;
}
