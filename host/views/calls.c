#include "views/calls.h"

#include "profile/statistics.h"
#include "profile/word_set.h"

/* Node 0 is the root, and so stands for "none" as a child or a sibling. */
typedef struct {
    const Function *function;
    guint64 self, total;
    guint first_child, next_sibling;
} Node;

typedef struct {
    const Profile *profile;
    GArray *nodes;
    WordSet *edges; /* a parent and a function, numbered one less than their node */
    Table *table;
    GString *indent;
    double least_percent;
    guint hidden;
} Tree;

static Node *node_at(const Tree *tree, guint index)
{
    return &g_array_index(tree->nodes, Node, index);
}

static guint child_of(Tree *tree, guint parent, const Function *function)
{
    const guint32 edge[] = {parent, function->index};
    guint child = word_set_add(tree->edges, edge, sizeof edge) + 1;

    if (child == tree->nodes->len) {
        Node node = {function, .next_sibling = node_at(tree, parent)->first_child};
        node_at(tree, parent)->first_child = child;
        g_array_append_val(tree->nodes, node);
    }
    return child;
}

static const Function *function_at(const GPtrArray *frames, guint index)
{
    return ((const Frame *)frames->pdata[index])->function;
}

static void add_downwards(Tree *tree, const GPtrArray *frames, guint64 count)
{
    guint node = 0;

    for (guint i = 0; i < frames->len; i++) {
        node = child_of(tree, node, function_at(frames, i));
        node_at(tree, node)->total += count;
    }
    node_at(tree, node)->self += count;
}

/* `self` is then the callee's own part of each path. */
static void add_upwards(Tree *tree, const GPtrArray *frames, const Function *callee, guint64 count)
{
    bool is_leaf = function_at(frames, frames->len - 1) == callee;
    guint node = 0;

    for (guint i = frames->len; i-- > 0;) {
        if (node == 0 && function_at(frames, i) != callee)
            continue;
        node = child_of(tree, node, function_at(frames, i));
        node_at(tree, node)->total += count;
        node_at(tree, node)->self += is_leaf ? count : 0;
    }
}

static int compare_nodes(gconstpointer left, gconstpointer right)
{
    const Node *a = *(const Node *const *)left, *b = *(const Node *const *)right;

    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return strcmp(a->function->name, b->function->name);
}

static void add_rows(Tree *tree, const Node *parent, guint depth)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    guint64 samples = tree->profile->samples;
    gsize indent = tree->indent->len;

    for (guint i = parent->first_child; i; i = node_at(tree, i)->next_sibling) {
        if (100 * share_of(node_at(tree, i)->total, samples) >= tree->least_percent)
            g_ptr_array_add(children, node_at(tree, i));
        else
            tree->hidden++;
    }
    g_ptr_array_sort(children, compare_nodes);
    for (guint i = 0; i < children->len; i++) {
        const Node *node = children->pdata[i];
        bool is_last = i + 1 == children->len;
        const char *branch = is_last ? "└ " : "├ ", *trunk = is_last ? "  " : "│ ";

        table_add_share(tree->table, node->total, samples);
        table_add_share(tree->table, node->self, samples);
        table_add_number(tree->table, depth);
        table_add_text(tree->table, node->function->name);
        table_add_format(tree->table, "%s%s%s", tree->indent->str, depth ? branch : "",
                         node->function->name);
        g_string_append(tree->indent, depth ? trunk : "");
        add_rows(tree, node, depth + 1);
        g_string_truncate(tree->indent, indent);
    }
}

Table *call_tree_table(const Profile *profile, const Function *callee, double least_percent)
{
    const Column columns[] = {
        {"total", "samples", COLUMN_COUNT, STYLE_PLAIN},
        {"total_percent", "total", COLUMN_PERCENT, STYLE_HEAT},
        {"total_low", "95% interval", COLUMN_NUMBER, STYLE_FAINT},
        {"total_high", "", COLUMN_NUMBER, STYLE_RANGE_END},
        {"self", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {"self_percent", "self", COLUMN_PERCENT, STYLE_PLAIN},
        {"low", NULL, COLUMN_NUMBER, STYLE_PLAIN},
        {"high", NULL, COLUMN_NUMBER, STYLE_PLAIN},
        {"depth", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {"name", NULL, COLUMN_TEXT, STYLE_PLAIN},
        {NULL, callee ? "called by" : "calls", COLUMN_TEXT, STYLE_PLAIN},
    };
    g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
    g_autoptr(WordSet) edges = word_set_new();
    g_autoptr(GString) indent = g_string_new(NULL);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    Tree tree = {profile, nodes,         edges, table_new(columns, G_N_ELEMENTS(columns)),
                 indent,  least_percent, 0};

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        stack_frames(stack, frames);
        if (callee)
            add_upwards(&tree, frames, callee, stack->count);
        else
            add_downwards(&tree, frames, stack->count);
    }
    add_rows(&tree, node_at(&tree, 0), 0);
    if (tree.hidden)
        table_add_footnote(tree.table, "Branches below %g%% are left out; --threshold 0 shows all.",
                           least_percent);
    return tree.table;
}

/* A caller counts once a sample, however often it recurses. */
static void count_callers(const Profile *profile, const Function *callee, Node *callers)
{
    g_autofree const Stack **counted_in = g_new0(const Stack *, profile->functions->len + 1);
    g_autoptr(GPtrArray) frames = g_ptr_array_new();

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        stack_frames(stack, frames);
        for (guint j = 0; j < frames->len; j++) {
            const Function *caller = j ? function_at(frames, j - 1) : NULL;
            guint index = caller ? caller->index : profile->functions->len;
            if (function_at(frames, j) != callee || counted_in[index] == stack)
                continue;
            counted_in[index] = stack;
            callers[index].function = caller;
            callers[index].total += stack->count;
        }
    }
}

Table *callers_table(const Profile *profile, const Function *callee)
{
    static const Function nobody = {.name = "[no caller]"};
    g_autofree char *heading = g_strconcat("caller of ", callee->name, NULL);
    const Column columns[] = {
        {"total", "samples", COLUMN_COUNT, STYLE_PLAIN},
        {"share_percent", "share", COLUMN_PERCENT, STYLE_HEAT},
        {"low", "95% interval", COLUMN_NUMBER, STYLE_FAINT},
        {"high", "", COLUMN_NUMBER, STYLE_RANGE_END},
        {"total_percent", "of run", COLUMN_PERCENT, STYLE_PLAIN},
        {"name", g_intern_string(heading), COLUMN_TEXT, STYLE_PLAIN},
    };
    g_autofree Node *callers = g_new0(Node, profile->functions->len + 1);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    Table *table = table_new(columns, G_N_ELEMENTS(columns));

    count_callers(profile, callee, callers);
    callers[profile->functions->len].function = &nobody;
    for (guint i = 0; i <= profile->functions->len; i++)
        if (callers[i].total)
            g_ptr_array_add(rows, &callers[i]);
    g_ptr_array_sort(rows, compare_nodes);
    for (guint i = 0; i < rows->len; i++) {
        const Node *row = rows->pdata[i];
        table_add_share(table, row->total, callee->total);
        table_add_number(table, 100 * share_of(row->total, profile->samples));
        table_add_text(table, row->function->name);
    }
    return table;
}
