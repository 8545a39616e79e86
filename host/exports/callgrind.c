/* Callgrind's format, for KCachegrind and callgrind_annotate: each function's own samples by line,
 * and the samples under each of its calls. The number of calls is not known; it is given as the
 * number of samples in which the call was seen. */
#include <inttypes.h>

#include "exports/export.h"

typedef struct {
    const Function *function;
    const Function *callee; /* NULL for the function's own samples */
    const char *file;       /* NULL for the function's own */
    guint line;
    guint64 seen, samples;
} Cost;

typedef struct {
    FILE *stream;
    GHashTable *homes;                       /* each function's file */
    GHashTable *objects, *files, *functions; /* the names written so far, to their ids */
} Writer;

/* Readers take a called function's total from its callers alone. So where a function is both
 * called and at the root of a stack, all roots are given this caller. */
static const Function root = {.index = G_MAXUINT, .name = "[all]"};

static guint hash_cost(gconstpointer key)
{
    const Cost *cost = key;

    return (cost->function->index * 8191 + (cost->callee ? cost->callee->index : 0)) * 8191 +
           cost->line;
}

static int compare_numbers(guint a, guint b)
{
    return (a > b) - (a < b);
}

static int compare_costs(gconstpointer first, gconstpointer second)
{
    const Cost *a = first;
    const Cost *b = second;

    if (a->function != b->function)
        return compare_numbers(a->function->index, b->function->index);
    if (a->file != b->file)
        return g_strcmp0(a->file, b->file);
    if (a->line != b->line)
        return compare_numbers(a->line, b->line);
    return compare_numbers(a->callee ? a->callee->index + 1 : 0,
                           b->callee ? b->callee->index + 1 : 0);
}

static gboolean costs_are_equal(gconstpointer a, gconstpointer b)
{
    return compare_costs(a, b) == 0;
}

/* Readers know a function by its name and file: that of its definition, or else of its first known
 * line. */
static GHashTable *choose_files(const Profile *profile)
{
    GHashTable *homes = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < profile->locations->len; i++) {
        const Location *location = profile->locations->pdata[i];
        for (guint depth = 0; depth < location->frame_count; depth++) {
            const Frame *frame = &location->frames[depth];
            const char *file =
                frame->function->line || !frame->file ? frame->function->file : frame->file;
            if (!g_hash_table_lookup(homes, frame->function))
                g_hash_table_insert(homes, (gpointer)frame->function, (gpointer)file);
        }
    }
    return homes;
}

static Cost *cost_at(GHashTable *costs, GHashTable *homes, const Frame *frame,
                     const Function *callee)
{
    bool is_at_home = frame->file == g_hash_table_lookup(homes, frame->function);
    Cost key = {frame->function, callee, is_at_home ? NULL : frame->file,
                .line = frame->file ? frame->line : 0};
    Cost *cost = g_hash_table_lookup(costs, &key);

    if (!cost)
        g_hash_table_add(costs, cost = g_memdup2(&key, sizeof key));
    return cost;
}

static GHashTable *add_up_costs(const Profile *profile, GHashTable *homes)
{
    GHashTable *costs = g_hash_table_new_full(hash_cost, costs_are_equal, g_free, NULL);
    g_autofree const Stack **last_seen_in = g_new0(const Stack *, profile->functions->len);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        const Frame *caller = &(Frame){.function = &root};

        stack_frames(stack, frames);
        for (guint depth = 0; depth < frames->len; caller = frames->pdata[depth++]) {
            const Function *callee = ((const Frame *)frames->pdata[depth])->function;
            Cost *call = cost_at(costs, homes, caller, callee);
            call->seen += stack->weight;
            /* A recursive call adds nothing to the total that the outermost call gave. */
            if (last_seen_in[callee->index] != stack)
                call->samples += stack->weight;
            last_seen_in[callee->index] = stack;
        }
        cost_at(costs, homes, caller, NULL)->samples += stack->weight;
    }
    return costs;
}

static bool a_root_is_also_called(GHashTable *table, const GList *costs)
{
    for (; costs; costs = costs->next) {
        const Cost *cost = costs->data;
        if (cost->callee && cost->function != &root &&
            g_hash_table_contains(table, &(Cost){.function = &root, .callee = cost->callee}))
            return true;
    }
    return false;
}

/* A name stands once, with its id; after that the id stands alone. */
static void write_name(FILE *stream, const char *key, GHashTable *ids, const char *name)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, name));

    if (id) {
        fprintf(stream, "%s=(%u)\n", key, id);
        return;
    }
    id = g_hash_table_size(ids) + 1;
    g_hash_table_insert(ids, (gpointer)name, GUINT_TO_POINTER(id));
    fprintf(stream, "%s=(%u) %s\n", key, id, name);
}

static void write_function(const Writer *writer, const Function *function, bool called)
{
    const char *file = g_hash_table_lookup(writer->homes, function);

    write_name(writer->stream, called ? "cob" : "ob", writer->objects,
               function->module ? function->module->path : "???");
    write_name(writer->stream, called ? "cfi" : "fl", writer->files, file ? file : "???");
    write_name(writer->stream, called ? "cfn" : "fn", writer->functions, function->name);
}

static void write_callgrind(const Profile *profile, FILE *stream)
{
    g_autofree char *title = export_title(profile);
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) homes = choose_files(profile);
    const Writer writer = {stream, homes, objects, files, functions};
    g_autoptr(GHashTable) table = add_up_costs(profile, homes);
    g_autoptr(GList) costs = g_list_sort(g_hash_table_get_keys(table), compare_costs);
    bool needs_root = a_root_is_also_called(table, costs);
    const Function *current = NULL;
    const char *file = NULL;

    fprintf(stream,
            "# callgrind format\nversion: 1\ncreator: pcsamp " PCSAMP_VERSION "\ncmd: %s\n"
            "positions: line\nevents: %s\nsummary: %" PRIu64 "\n",
            title, profile->unit->title, profile->weight);
    for (const GList *item = costs; item; item = item->next) {
        const Cost *cost = item->data;
        if (cost->function == &root && !needs_root)
            continue;
        if (cost->function != current) {
            fputc('\n', stream);
            write_function(&writer, current = cost->function, false);
            file = NULL;
        }
        if (cost->file != file)
            write_name(stream, "fi", files, file = cost->file);
        if (cost->callee) {
            write_function(&writer, cost->callee, true);
            fprintf(stream, "calls=%" PRIu64 " %u\n", cost->seen, cost->callee->line);
        }
        fprintf(stream, "%u %" PRIu64 "\n", cost->line, cost->samples);
    }
    fprintf(stream, "\ntotals: %" PRIu64 "\n", profile->weight);
}

REGISTER_EXPORT(.name = "callgrind", .suffix = ".callgrind", .write = write_callgrind)
