/* A segment tree. The layers' ends cut memory into stretches, which are its leaves. Each layer is
 * listed in the few nodes that make up its range, so all that cover a leaf are on its way up. */
#include "codemap/layers.h"

#include "support/search.h"

struct Layers {
    GArray *array;
    guint32 lowest, highest;
    GArray *stretches;   /* of guint32: where each begins; the first at 0 */
    guint *list_ends;    /* for each node, where its list ends and the next node's begins */
    guint32 *lists;      /* places in the array, in time order */
    guint32 asked_epoch; /* in the last question, since the next is often of the same */
    guint laid;          /* how many layers there were by then */
};

typedef struct {
    guint low, end;
} Leaves;

static GArray *cut_into_stretches(const GArray *array)
{
    GArray *cuts = g_array_sized_new(FALSE, TRUE, sizeof(guint32), 2 * array->len + 1);
    guint kept = 1;

    g_array_set_size(cuts, 1);
    for (guint i = 0; i < array->len; i++) {
        const Layer *layer = &g_array_index(array, Layer, i);
        g_array_append_vals(cuts, (guint32[]){layer->first, layer->last + 1}, 2);
    }
    g_array_sort(cuts, compare_keys);
    guint32 *cut = (guint32 *)cuts->data;
    for (guint i = 1; i < cuts->len; i++) {
        if (cut[i] != cut[kept - 1])
            cut[kept++] = cut[i];
    }
    return g_array_set_size(cuts, kept);
}

/* Node n has the children 2n and 2n + 1, and the leaves come last. */
static guint leaf_at(const Layers *layers, guint32 address)
{
    return layers->stretches->len + ARRAY_COUNT_UP_TO(layers->stretches, guint32, address) - 1;
}

static void list_in_node(Layers *layers, guint node, guint32 place)
{
    if (layers->lists)
        layers->lists[layers->list_ends[node]] = place;
    layers->list_ends[node]++;
}

/* Only counts, while there are no lists yet. */
static void list_layers(Layers *layers, const Leaves *leaves)
{
    for (guint32 place = 0; place < layers->array->len; place++) {
        for (guint low = leaves[place].low, end = leaves[place].end; low < end;
             low /= 2, end /= 2) {
            if (low % 2)
                list_in_node(layers, low++, place);
            if (end % 2)
                list_in_node(layers, --end, place);
        }
    }
}

Layers *layers_new(GArray *array)
{
    Layers *layers = g_new0(Layers, 1);
    g_autofree Leaves *leaves = g_new(Leaves, array->len);

    layers->array = array;
    layers->lowest = G_MAXUINT32;
    layers->stretches = cut_into_stretches(array);
    for (guint i = 0; i < array->len; i++) {
        const Layer *layer = &g_array_index(array, Layer, i);
        layers->lowest = MIN(layers->lowest, layer->first);
        layers->highest = MAX(layers->highest, layer->last);
        leaves[i] = (Leaves){leaf_at(layers, layer->first), leaf_at(layers, layer->last) + 1};
    }
    guint nodes = 2 * layers->stretches->len, listed = 0;
    layers->list_ends = g_new0(guint, nodes);
    list_layers(layers, leaves);
    for (guint node = 0; node < nodes; node++) {
        guint length = layers->list_ends[node];
        layers->list_ends[node] = listed;
        listed += length;
    }
    layers->lists = g_new(guint32, listed + 1);
    list_layers(layers, leaves);
    return layers;
}

void layers_free(Layers *layers)
{
    g_array_unref(layers->array);
    g_array_unref(layers->stretches);
    g_free(layers->list_ends);
    g_free(layers->lists);
    g_free(layers);
}

const Layer *layers_top(Layers *layers, guint32 address, guint32 epoch)
{
    /* Most frames are the program's own. */
    if (address < layers->lowest || address > layers->highest)
        return NULL;
    if (epoch != layers->asked_epoch || !layers->laid)
        layers->laid = ARRAY_COUNT_UP_TO(layers->array, Layer, epoch);
    layers->asked_epoch = epoch;
    guint laid = layers->laid, top = 0;

    /* Code often runs right after its load. */
    const Layer *latest = laid ? &g_array_index(layers->array, Layer, laid - 1) : NULL;
    if (!latest || (address >= latest->first && address <= latest->last))
        return latest;

    for (guint node = leaf_at(layers, address); node; node /= 2) {
        const guint32 *list = layers->lists + layers->list_ends[node - 1];
        guint length = layers->list_ends[node] - layers->list_ends[node - 1];
        guint count = count_up_to(list, length, sizeof *list, laid - 1);

        if (count)
            top = MAX(top, list[count - 1] + 1);
    }
    return top ? &g_array_index(layers->array, Layer, top - 1) : NULL;
}
