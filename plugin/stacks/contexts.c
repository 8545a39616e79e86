/* Folding keeps every call instruction of a stack in it, so that each function, inlined or not,
 * keeps its true total.
 *
 * 1. A lap of a recursion is left out if it brought no new call: a b a b a c becomes a b a c. Each
 *    call that is shown was made.
 * 2. Functions that call each other at random still make ever more stacks. Past a limit, a stack
 *    keeps only the set of calls that its recursion made, with gaps between them. */
#include "plugin/stacks/contexts.h"

#include "plugin/stacks/suspended.h"

enum {
    CACHED_STEPS = 8192,
    REPEATS_MAX = 1 << 14, /* contexts that repeat a call of their own stack */
    DEEP = 64
};

/* From a context by one frame, to the context that stands for the result. */
typedef struct {
    Context from; /* with no depth, sites or number */
    Context *to;
} Transition;

static GHashTable *contexts, *transitions;
static unsigned repeats;

static guint hash_context(gconstpointer key)
{
    const Context *context = key;

    return (guint)hash_pair((uintptr_t)context->parent + (uintptr_t)context->callee,
                            (uintptr_t)context->block + context->instruction);
}

static gboolean contexts_are_equal(gconstpointer left, gconstpointer right)
{
    const Context *a = left, *b = right;

    return a->parent == b->parent && a->block == b->block && a->callee == b->callee &&
           a->instruction == b->instruction && a->flags == b->flags;
}

static bool is_call(const Context *context)
{
    return context->block && !(context->flags & PCSAMP_CONTEXT_TRAP);
}

/* The outermost call from that site since the latest trap, among those with so many sites. */
static Context *earlier_call(Context *context, const Block *site, unsigned sites)
{
    Context *found = NULL;

    for (; is_call(context) && context->sites >= sites; context = context->parent)
        if (context->block == site)
            found = context;
    return found;
}

/* The context that is `like` the given one, inside that parent. */
static Context *child(Context *parent, const Context *like)
{
    Context draft = {parent, like->block, like->callee, like->instruction, .flags = like->flags};

    draft.flags |= parent ? parent->flags & CONTEXT_CHOSEN : 0;
    if (!contexts)
        contexts = g_hash_table_new(hash_context, contexts_are_equal);

    Context *context = g_hash_table_lookup(contexts, &draft);
    if (context)
        return context;
    draft.depth = (uint16_t)(parent ? parent->depth + 1 : 0);
    if (parent && is_call(&draft))
        draft.sites = (uint16_t)(parent->sites + !earlier_call(parent, draft.block, 0));
    context = g_memdup2(&draft, sizeof draft);
    g_hash_table_add(contexts, context);
    return context;
}

static Context *root(unsigned flags)
{
    return child(NULL, &(Context){.flags = (uint16_t)flags});
}

/* The jumps between a repeated tail call and its parent have been left out, unless it follows. */
static bool follows_gap(const Frame *frame)
{
    return frame->is_repeat && frame->block && frame->parent &&
           !block_is_in_function(frame->block, frame->parent->callee);
}

/* An interrupt that comes as the int returns stands at the same instruction. */
static bool is_16_bit_int(const Frame *frame)
{
    return frame->kind == FRAME_TRAP && frame->block && frame->block->bits == 16 &&
           frame->block->ends_in_int && frame->suspension->vector == frame->block->int_vector + 1;
}

static inline Context describe(const Frame *frame)
{
    static const uint16_t flags[] = {[FRAME_PUSHED_CALL] = PCSAMP_CONTEXT_JUMP,
                                     [FRAME_TAIL_CALL] = PCSAMP_CONTEXT_JUMP,
                                     [FRAME_TRAP] = PCSAMP_CONTEXT_TRAP,
                                     [FRAME_UNKNOWN] = PCSAMP_CONTEXT_UNKNOWN};
    unsigned gap = follows_gap(frame) ? PCSAMP_CONTEXT_GAP | PCSAMP_CONTEXT_FOLDED : 0;
    unsigned asked = is_16_bit_int(frame) ? PCSAMP_CONTEXT_INT : 0;
    unsigned raised =
        frame->kind == FRAME_TRAP && frame->suspension->kind == PCSAMP_INTERVAL_INTERRUPT
            ? PCSAMP_CONTEXT_INTERRUPT
            : 0;
    /* The function may have jumped to code that has no entries. */
    bool is_only = frame->block && (frame->block->only ||
                                    (frame->callee && frame->callee->only & PCSAMP_TRIGGER_ONLY));

    return (Context){.block = frame->block,
                     .callee = frame->block ? frame->callee : NULL,
                     .instruction = frame->instruction,
                     .flags = (uint16_t)(flags[frame->kind] | gap | asked | raised |
                                         (is_only ? CONTEXT_CHOSEN : 0))};
}

static Context *keep_innermost(const Context *context, unsigned depth)
{
    return depth ? child(keep_innermost(context->parent, depth - 1), context)
                 : root(PCSAMP_CONTEXT_CUT);
}

static Context *child_within_depth(Context *parent, const Context *like)
{
    if (parent->depth < settings.run.depth)
        return child(parent, like);
    if (settings.run.depth == 0)
        return root(PCSAMP_CONTEXT_CUT | (like->flags & CONTEXT_CHOSEN));
    return child(keep_innermost(parent, settings.run.depth - 1), like);
}

static gint compare_sites(gconstpointer left, gconstpointer right)
{
    const Block *a = (*(Context *const *)left)->block, *b = (*(Context *const *)right)->block;

    return (a->end > b->end) - (a->end < b->end);
}

/* The recursion began at `first`. Its calls are put in the order of their addresses, but for the
 * latest, which stays innermost. */
static Context *fold_to_set(Context *parent, const Context *first, Context latest)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    const Block *previous = NULL;
    unsigned flags = PCSAMP_CONTEXT_GAP | PCSAMP_CONTEXT_FOLDED;

    while (first->flags & PCSAMP_CONTEXT_GAP && first->parent->flags & PCSAMP_CONTEXT_GAP)
        first = first->parent;
    for (; parent != first->parent; parent = parent->parent)
        if (parent->block != latest.block)
            g_ptr_array_add(calls, parent);
    g_ptr_array_sort(calls, compare_sites);
    for (guint i = 0; i < calls->len; i++) {
        const Context *call = calls->pdata[i];

        if (call->block != previous)
            parent = child(parent, &(Context){.block = call->block,
                                              .instruction = call->instruction,
                                              .flags = (uint16_t)flags});
        previous = call->block;
    }
    latest.flags |= (uint16_t)flags;
    return child(parent, &latest);
}

static Context *fold(const Context *step)
{
    Context *parent = step->parent, like = *step;

    if (!parent)
        return root(like.flags);
    like.flags |= parent->flags & CONTEXT_CHOSEN; /* the parent may be cut off */
    if (!like.block) /* a trap came before it could be seen what it interrupted */
        return parent->block ? parent : root(PCSAMP_CONTEXT_UNKNOWN);

    const Context *first = is_call(&like) ? earlier_call(parent, like.block, 0) : NULL;
    if (!first)
        return child_within_depth(parent, &like);

    const Context *lap = earlier_call(parent, like.block, parent->sites);
    if (lap) {
        like.flags = lap->flags | PCSAMP_CONTEXT_FOLDED | (like.flags & CONTEXT_CHOSEN);
        return child(lap->parent, &like);
    }
    if (repeats == REPEATS_MAX || parent->depth >= MAX(settings.run.depth, DEEP))
        return fold_to_set(parent, first, like);
    repeats++;
    return child_within_depth(parent, &like);
}

G_GNUC_NO_INLINE static const Transition *find_transition(const Context *from)
{
    HOLD_LOCK();

    if (!transitions)
        transitions = g_hash_table_new(hash_context, contexts_are_equal);

    Transition *transition = g_hash_table_lookup(transitions, from);
    if (!transition) {
        transition = g_memdup2(&(Transition){*from, fold(from)}, sizeof *transition);
        g_hash_table_add(transitions, transition);
    }
    return transition;
}

G_GNUC_NO_INLINE static void give_context(Frame *frame, unsigned cpu)
{
    static Transition cache[PCSAMP_CPU_MAX][CACHED_STEPS];
    Context from = describe(frame);

    from.parent = frame->parent ? frame->parent->context : NULL;

    Transition *cached = &cache[cpu][hash_context(&from) % CACHED_STEPS];
    if (!cached->to || !contexts_are_equal(&cached->from, &from))
        *cached = *find_transition(&from);
    frame->context = cached->to;
}

/* Frames that were made while the recording was off have none yet, and may be very many. */
G_GNUC_NO_INLINE static void give_contexts(Frame *top, unsigned cpu)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();

    for (Frame *frame = top; frame && !frame->context; frame = frame->parent)
        g_ptr_array_add(frames, frame);
    for (guint i = frames->len; i-- > 0;)
        give_context(frames->pdata[i], cpu);
}

Context *context_of_count(Frame *top, unsigned cpu)
{
    if (G_UNLIKELY(!top->context))
        (top->parent && !top->parent->context ? give_contexts : give_context)(top, cpu);
    return top->context;
}

Context *context_of_sample(Frame *top, unsigned cpu, unsigned depth)
{
    const Frame *frames[PCSAMP_DEPTH_MAX], *frame = top;
    unsigned count = 0;
    HOLD_LOCK();

    for (; frame->parent; frame = frame->parent) {
        if (count == depth || !frame->block)
            return context_of_count(top, cpu);
        frames[count++] = frame;
    }

    Context *context = root(describe(frame).flags);
    while (count > 0) {
        Context like = describe(frames[--count]);

        context = child(context, &like);
    }
    return context;
}
