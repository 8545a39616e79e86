#include "profile/stacks.h"

#include "profile/code_history.h"
#include "profile/filters.h"
#include "profile/labels.h"
#include "profile/locator.h"
#include "profile/tally.h"

typedef struct {
    Profile *profile;
    const Programs *programs;
    Locator *locator;
    GPtrArray *first_stacks; /* for each location, the first that has it as its leaf, or NULL */
    GHashTable *later_stacks;
    GHashTable *searches[2];  /* for kernel and user mode: a task to the modules to search */
    WordSet *callers;         /* a caller and a location, numbered like the profile's callers */
    const RawStack *previous; /* the last that was located in this capture, or NULL */
    const Caller *previous_callers[PCSAMP_DEPTH_MAX]; /* its own, outermost first */
    double start_time;                                /* of the capture being added */
} Builder;

static guint hash_stack(gconstpointer key)
{
    const Stack *stack = key;
    const void *const ends[] = {stack->leaf, stack->caller};

    return hash_words(ends, sizeof ends) + g_direct_hash(stack->task) +
           3 * g_direct_hash(stack->mark) + stack->cpu;
}

static gboolean stacks_are_alike(gconstpointer left, gconstpointer right)
{
    const Stack *a = left, *b = right;

    return a->leaf == b->leaf && a->caller == b->caller && a->cpu == b->cpu &&
           a->flags == b->flags && a->task == b->task && a->mark == b->mark;
}

static const GPtrArray *modules_to_search(Builder *builder, const Stack *stack)
{
    bool is_user = stack->flags & PCSAMP_SAMPLE_USER;
    GPtrArray *modules = g_hash_table_lookup(builder->searches[is_user], stack->task);

    if (!modules) {
        modules = programs_to_search(builder->programs, builder->profile, stack->task, is_user);
        g_hash_table_insert(builder->searches[is_user], (gpointer)stack->task, modules);
    }
    return modules;
}

static const Caller *caller_at(Builder *builder, const Caller *outer, const Location *location)
{
    GPtrArray *callers = builder->profile->callers;
    const guint32 key[] = {outer ? outer->index + 1 : 0, location->index};
    guint index = word_set_add(builder->callers, key, sizeof key);

    if (index == callers->len)
        g_ptr_array_add(callers, profile_copy(builder->profile, &(Caller){index, location, outer},
                                              sizeof(Caller)));
    return callers->pdata[index];
}

/* Under a root of their own, flawed stacks cannot pass for whole ones. NULL for a whole one. */
static const char *root_marker(const RawStack *raw)
{
    guint32 flags = raw->fields[PCSAMP_FIELD_FLAGS];

    if (flags & PCSAMP_SAMPLE_CORRUPT)
        return "[corrupt stack]";
    return flags & PCSAMP_SAMPLE_CUT && raw->depth > 0 ? "[cut stack]" : NULL;
}

/* How many of its outermost callers it has in common with the stack before it. */
static guint shared_depth(const RawStack *raw, const RawStack *previous)
{
    guint depth = 0;

    if (!previous || memcmp(previous->fields, raw->fields, sizeof raw->fields) != 0)
        return 0;
    while (depth < MIN(raw->depth, previous->depth) &&
           raw->callers[depth] == previous->callers[depth])
        depth++;
    return depth;
}

static const Caller *locate_callers(Builder *builder, const RawStack *raw,
                                    const AddressSpace *space)
{
    const Location *locations[PCSAMP_DEPTH_MAX];
    guint shared = shared_depth(raw, builder->previous);
    const Caller *caller = shared ? builder->previous_callers[shared - 1] : NULL;

    for (guint i = raw->depth; i-- > shared;)
        locations[i] = locate_caller(builder->locator, space, raw->callers[i]);
    if (!shared && root_marker(raw))
        caller = caller_at(builder, NULL, locate_marker(builder->locator, root_marker(raw)));
    for (guint i = shared; i < raw->depth; i++)
        caller = builder->previous_callers[i] = caller_at(builder, caller, locations[i]);
    builder->previous = raw;
    return caller;
}

/* In generated code, most leaves have one stack, and those need no hashing. */
static Stack *stack_like(Builder *builder, const Stack *draft)
{
    guint leaf = draft->leaf->index;

    if (leaf >= builder->first_stacks->len)
        g_ptr_array_set_size(builder->first_stacks, (gint)(2 * leaf + 1));

    Stack *first = builder->first_stacks->pdata[leaf];
    Stack *stack = !first || stacks_are_alike(first, draft)
                       ? first
                       : g_hash_table_lookup(builder->later_stacks, draft);
    if (stack)
        return stack;
    stack = profile_copy(builder->profile, draft, sizeof *draft);
    g_ptr_array_add(builder->profile->stacks, stack);
    if (first)
        g_hash_table_add(builder->later_stacks, stack);
    else
        builder->first_stacks->pdata[leaf] = stack;
    return stack;
}

/* NULL if the filters leave it out. */
static Stack *stack_of(Builder *builder, const RawStack *raw, const LabelMap *labels,
                       const CodeMap *map)
{
    Stack draft = {
        .index = builder->profile->stacks->len,
        .cpu = (guint16)raw->cpu,
        .flags = (guint16)(raw->fields[PCSAMP_FIELD_FLAGS] & ~(guint)PCSAMP_SAMPLE_UNORDERED),
        .task =
            g_hash_table_lookup(labels->tasks, GUINT_TO_POINTER(raw->fields[PCSAMP_FIELD_TASK])),
        .mark =
            g_hash_table_lookup(labels->marks, GUINT_TO_POINTER(raw->fields[PCSAMP_FIELD_MARK])),
    };
    if (!filters_keep(builder->profile->options, &draft))
        return NULL;

    const AddressSpace space = {modules_to_search(builder, &draft),
                                draft.flags & PCSAMP_SAMPLE_USER, map,
                                raw->fields[PCSAMP_FIELD_EPOCH], raw->fields[PCSAMP_FIELD_WINDOWS]};
    draft.leaf = locate_pc(builder->locator, &space, raw->pc);
    draft.caller = locate_callers(builder, raw, &space);
    return stack_like(builder, &draft);
}

static void extend_timeline(Builder *builder, const GArray *raw_samples, Stack *const *stacks)
{
    double period = builder->profile->period > 0 ? builder->profile->period : 1;
    double start = builder->start_time;

    for (guint i = 0; i < raw_samples->len; i++) {
        const RawSample *raw = &g_array_index(raw_samples, RawSample, i);
        Sample sample = {start + (double)raw->index * period, stacks[raw->stack], 1};

        builder->start_time = MAX(builder->start_time, sample.time + period);
        if (sample.stack)
            g_array_append_val(builder->profile->timeline, sample);
    }
}

static void add_history(Profile *profile, CodeMap *map, const LabelMap *labels)
{
    CodeHistory history = {map, g_hash_table_ref(labels->tasks)};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(profile->histories, g_memdup2(&history, sizeof history));
    code_map_warnings(map, warnings);
    for (guint i = 0; i < warnings->len; i++)
        profile_warn(profile, "%s", (const char *)warnings->pdata[i]);
}

static void add_tally(Builder *builder, const Tally *tally, const LabelMap *labels)
{
    g_autofree Stack **stacks = g_new(Stack *, tally->counts->len);

    builder->previous = NULL;
    for (guint i = 0; i < tally->counts->len; i++) {
        stacks[i] = stack_of(builder, word_set_get(tally->stacks, i), labels, tally->map);
        if (stacks[i])
            stacks[i]->weight += g_array_index(tally->counts, guint64, i);
    }
    if (tally->timeline && builder->profile->timeline)
        extend_timeline(builder, tally->timeline, stacks);
    if (tally->map)
        add_history(builder->profile, tally->map, labels);
}

/* `counted_in` has, for each function, the last stack that went into its total. */
static void add_to_totals(Function **functions, const Stack **counted_in, const Stack *stack,
                          const Location *location)
{
    for (guint i = 0; i < location->frame_count; i++) {
        guint function = location->frames[i].function->index;
        if (counted_in[function] != stack)
            functions[function]->total += stack->weight;
        counted_in[function] = stack;
    }
}

static void sum_up(Profile *profile)
{
    g_autofree const Stack **counted_in = g_new0(const Stack *, profile->functions->len);
    Function **functions = (Function **)profile->functions->pdata;
    Account *account = &profile->account;

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];

        profile->weight += stack->weight;
        profile->has_callers |= stack->caller != NULL;
        account->idle += stack->leaf->idle ? stack->weight : 0;
        account->approximate += stack->flags & PCSAMP_SAMPLE_APPROXIMATE ? stack->weight : 0;
        account->cut += stack->flags & PCSAMP_SAMPLE_CUT ? stack->weight : 0;
        account->corrupt += stack->flags & PCSAMP_SAMPLE_CORRUPT ? stack->weight : 0;
        functions[stack->leaf->frames[0].function->index]->self += stack->weight;
        functions[location_function(stack->leaf)->index]->calls += stack->calls;
        add_to_totals(functions, counted_in, stack, stack->leaf);
        for (const Caller *caller = stack->caller; caller; caller = caller->caller)
            add_to_totals(functions, counted_in, stack, caller->location);
    }
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    const Sample *a = left, *b = right;

    return (a->time > b->time) - (a->time < b->time);
}

void add_stacks(Profile *profile, const GPtrArray *captures, const Programs *programs)
{
    g_autoptr(GPtrArray) first_stacks = g_ptr_array_new();
    g_autoptr(GHashTable) later_stacks = g_hash_table_new(hash_stack, stacks_are_alike);
    g_autoptr(WordSet) callers = word_set_new();
    Builder builder = {profile,      programs,     locator_new(profile),
                       first_stacks, later_stacks, .callers = callers};
    g_autoptr(GArray) labels = map_labels(captures, profile);

    for (gsize i = 0; i < G_N_ELEMENTS(builder.searches); i++)
        builder.searches[i] =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    if (profile->options->timeline && !profile->account.from_histogram)
        profile->timeline = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (guint i = 0; i < captures->len; i++) {
        const Tally *tally = ((const Capture *)captures->pdata[i])->listener_data;
        if (tally)
            add_tally(&builder, tally, &g_array_index(labels, LabelMap, i));
    }
    for (gsize i = 0; i < G_N_ELEMENTS(builder.searches); i++)
        g_hash_table_unref(builder.searches[i]);
    locator_finish(builder.locator);
    sum_up(profile);
    if (profile->timeline)
        g_array_sort(profile->timeline, compare_times);
}
