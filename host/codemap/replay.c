#include "codemap/replay.h"

#include "support/search.h"

Method unknown_method;

/* A load that has not been unloaded. */
typedef struct OpenLoad {
    Layer layer;
    struct OpenLoad *earlier; /* with the same start */
} OpenLoad;

typedef struct {
    GArray *layers;
    GTree *visible;         /* of Layer, cut down to what is on top now; none without a method */
    GHashTable *open_loads; /* start to the latest OpenLoad */
} Replay;

static int compare_pieces(const void *one, const void *other, G_GNUC_UNUSED void *data)
{
    return compare_keys(&((const Layer *)one)->last, &((const Layer *)other)->last);
}

/* The lowest visible piece that meets the range. */
static Layer *piece_in(const Replay *replay, guint32 first, guint32 last)
{
    GTreeNode *node = g_tree_lower_bound(replay->visible, &(Layer){.last = first});
    Layer *piece = node ? g_tree_node_key(node) : NULL;

    return piece && piece->first <= last ? piece : NULL;
}

static void show(Replay *replay, const Layer *piece)
{
    g_tree_insert(replay->visible, g_memdup2(piece, sizeof *piece), NULL);
    piece->method->pieces++;
    piece->method->live_until = NEVER;
}

static void cover(Replay *replay, Layer *piece, const Layer *layer)
{
    Layer below = *piece, above = *piece;

    g_tree_remove(replay->visible, piece);
    if (--below.method->pieces == 0)
        below.method->live_until = layer->epoch;
    if (below.method != layer->method)
        below.method->whole_until = MIN(below.method->whole_until, layer->epoch);
    if (below.first < layer->first) {
        below.last = layer->first - 1;
        show(replay, &below);
    }
    if (above.last > layer->last) {
        above.first = layer->last + 1;
        show(replay, &above);
    }
}

static void lay(Replay *replay, const Layer *layer)
{
    for (Layer *piece; (piece = piece_in(replay, layer->first, layer->last));)
        cover(replay, piece, layer);
    if (layer->method)
        show(replay, layer);
    g_array_append_vals(replay->layers, layer, 1);
}

static void open_load(Replay *replay, const Layer *layer)
{
    OpenLoad *load = g_new(OpenLoad, 1);
    void *start = GUINT_TO_POINTER(layer->first);

    *load = (OpenLoad){*layer, g_hash_table_lookup(replay->open_loads, start)};
    g_hash_table_insert(replay->open_loads, start, load);
}

static void unload(Replay *replay, const Step *step)
{
    void *start = GUINT_TO_POINTER(step->start);
    g_autofree OpenLoad *load = g_hash_table_lookup(replay->open_loads, start);

    if (!load)
        return;
    g_hash_table_insert(replay->open_loads, start, load->earlier);
    /* An unknown load can stand for several, and the others stay. */
    if (load->layer.method == &unknown_method)
        return;
    for (guint64 from = step->start; from <= load->layer.last;) {
        const Layer *piece = piece_in(replay, (guint32)from, load->layer.last);
        if (!piece || load->layer.method->live_until != NEVER)
            break;
        from = (guint64)piece->last + 1;
        if (piece->method == load->layer.method)
            lay(replay, &(Layer){step->epoch, piece->first, piece->last, piece->affirmed, NULL});
    }
}

static void take_step(Replay *replay, const Step *step)
{
    Layer layer = {step->epoch, step->start, step->start + step->size - 1, step->epoch,
                   step->method};

    if (step->kind == STEP_SUMMARY) {
        lay(replay, &layer);
    } else if (step->size) {
        layer.method = step->method ? step->method : &unknown_method;
        lay(replay, &layer);
        open_load(replay, &layer);
    } else {
        unload(replay, step);
    }
}

/* Of the reports of one event, the best comes first: final, with its method, and widest. */
static int compare_steps(const void *one_step, const void *other_step)
{
    const Step *one = one_step, *other = other_step;

    if (one->epoch != other->epoch)
        return compare_keys(one, other);
    if (one->kind != other->kind)
        return (int)one->kind - (int)other->kind;
    if (!one->method != !other->method)
        return one->method ? -1 : 1;
    return compare_keys(&other->size, &one->size);
}

/* They are, unless packets were lost or sent twice. */
static bool are_in_order(const GArray *steps)
{
    for (guint i = 1; i < steps->len; i++)
        if (compare_steps(&g_array_index(steps, Step, i - 1), &g_array_index(steps, Step, i)) > 0)
            return false;
    return true;
}

static void free_open_loads(G_GNUC_UNUSED void *start, void *latest, G_GNUC_UNUSED void *data)
{
    for (OpenLoad *load = latest, *earlier; load; load = earlier) {
        earlier = load->earlier;
        g_free(load);
    }
}

static void forget_earlier_replay(const GArray *steps)
{
    for (guint i = 0; i < steps->len; i++) {
        Method *method = g_array_index(steps, Step, i).method;
        if (method) {
            method->pieces = 0;
            method->whole_until = NEVER;
        }
    }
}

Layers *replay_steps(GArray *steps, GArray *gaps)
{
    g_autoptr(GTree) visible = g_tree_new_full(compare_pieces, NULL, g_free, NULL);
    g_autoptr(GHashTable) open_loads = g_hash_table_new(NULL, NULL);
    Replay replay = {g_array_new(FALSE, FALSE, sizeof(Layer)), visible, open_loads};
    guint32 reached = 0;

    if (!are_in_order(steps))
        g_array_sort(steps, compare_steps);
    forget_earlier_replay(steps);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        bool is_event = step->kind != STEP_SUMMARY;

        if (is_event && step->epoch == reached)
            continue;
        Gap gap = {reached + 1, step->epoch - is_event};
        if (gap.first <= gap.last)
            g_array_append_val(gaps, gap);
        take_step(&replay, step);
        reached = step->epoch;
    }
    g_array_append_val(gaps, ((Gap){reached + 1, NEVER}));
    g_hash_table_foreach(open_loads, free_open_loads, NULL);
    return layers_new(replay.layers);
}
