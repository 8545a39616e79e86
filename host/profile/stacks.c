#include "profile/stacks.h"

#include "profile/filters.h"
#include "profile/labels.h"
#include "profile/locator.h"

enum {
    LOCATIONS_MAX = PCSAMP_DEPTH_MAX + 2 /* with the PC, and a marker */
};

typedef struct {
    Profile *profile;
    const Programs *programs;
    Locator *locator;
    GPtrArray *first_stacks; /* for each location, the first that has it as its leaf, or NULL */
    GHashTable *later_stacks;
    GHashTable *searches[2]; /* for kernel and user mode: a task to the modules to search */
    Stack *draft;
    const RawStack *previous; /* the last that was located in this capture, or NULL */
    const Location *callers[PCSAMP_DEPTH_MAX]; /* its own, outermost first */
    double start_time;                         /* of the capture being added */
} Builder;

static guint hash_stack(gconstpointer key)
{
    const Stack *stack = key;

    return hash_words(stack->locations, stack->depth * sizeof *stack->locations) +
           g_direct_hash(stack->task) + 3 * g_direct_hash(stack->mark) + stack->cpu;
}

static gboolean stacks_are_alike(gconstpointer left, gconstpointer right)
{
    const Stack *a = left, *b = right;

    return a->depth == b->depth && a->cpu == b->cpu && a->flags == b->flags && a->task == b->task &&
           a->mark == b->mark &&
           memcmp(a->locations, b->locations, a->depth * sizeof *a->locations) == 0;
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

static void locate_frames(Builder *builder, const RawStack *raw, const CodeMap *map)
{
    Stack *draft = builder->draft;
    Circumstances circumstances = {raw, modules_to_search(builder, draft), map,
                                   raw->fields[PCSAMP_FIELD_WINDOWS]};
    const RawStack *previous = builder->previous;
    bool is_comparable = previous && memcmp(previous->fields, raw->fields, sizeof raw->fields) == 0;

    draft->locations[draft->depth++] = locate_pc(builder->locator, &circumstances);
    for (guint i = raw->depth; i-- > 0;) {
        if (!is_comparable || i >= previous->depth || previous->callers[i] != raw->callers[i])
            builder->callers[i] = locate_caller(builder->locator, &circumstances, raw->callers[i]);
        draft->locations[draft->depth++] = builder->callers[i];
    }
    builder->previous = raw;
    /* Under a root of their own, these cannot pass for whole stacks. */
    if (draft->flags & PCSAMP_SAMPLE_CORRUPT)
        draft->locations[draft->depth++] = locate_marker(builder->locator, "[corrupt stack]");
    else if (draft->flags & PCSAMP_SAMPLE_CUT && raw->depth > 0)
        draft->locations[draft->depth++] = locate_marker(builder->locator, "[cut stack]");
}

/* In generated code, most leaves have one stack, and those need no hashing. */
static Stack *stack_like_draft(Builder *builder)
{
    const Stack *draft = builder->draft;
    guint leaf = draft->locations[0]->index;

    if (leaf >= builder->first_stacks->len)
        g_ptr_array_set_size(builder->first_stacks, (gint)(2 * leaf + 1));

    Stack *first = builder->first_stacks->pdata[leaf];
    Stack *stack = !first || stacks_are_alike(first, draft)
                       ? first
                       : g_hash_table_lookup(builder->later_stacks, draft);
    if (stack)
        return stack;
    stack = profile_copy(builder->profile, draft,
                         sizeof *draft + draft->depth * sizeof *draft->locations);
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
    Stack *draft = builder->draft;

    *draft = (Stack){
        .index = builder->profile->stacks->len,
        .cpu = raw->cpu,
        .flags = raw->fields[PCSAMP_FIELD_FLAGS] & ~(guint)PCSAMP_SAMPLE_UNORDERED,
        .task =
            g_hash_table_lookup(labels->tasks, GUINT_TO_POINTER(raw->fields[PCSAMP_FIELD_TASK])),
        .mark =
            g_hash_table_lookup(labels->marks, GUINT_TO_POINTER(raw->fields[PCSAMP_FIELD_MARK])),
    };
    if (!filters_keep(builder->profile->options, draft))
        return NULL;
    locate_frames(builder, raw, map);
    return stack_like_draft(builder);
}

static void extend_timeline(Builder *builder, const GArray *raw_samples, Stack *const *stacks)
{
    double period = builder->profile->period > 0 ? builder->profile->period : 1;
    double start = builder->start_time;

    for (guint i = 0; i < raw_samples->len; i++) {
        const RawSample *raw = &g_array_index(raw_samples, RawSample, i);
        Sample sample = {start + (double)raw->index * period, stacks[raw->stack]};

        builder->start_time = MAX(builder->start_time, sample.time + period);
        if (sample.stack)
            g_array_append_val(builder->profile->timeline, sample);
    }
}

static void add_history(Profile *profile, CodeMap *map, const LabelMap *labels)
{
    CodeHistory history = {map, g_hash_table_ref(labels->tasks)};
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);

    g_array_append_val(profile->histories, history);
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
            stacks[i]->count += g_array_index(tally->counts, guint64, i);
    }
    if (tally->timeline && builder->profile->timeline)
        extend_timeline(builder, tally->timeline, stacks);
    if (tally->map)
        add_history(builder->profile, tally->map, labels);
}

static void sum_up(Profile *profile)
{
    g_autofree const Stack **counted_in = g_new0(const Stack *, profile->functions->len);
    Function **functions = (Function **)profile->functions->pdata;
    Account *account = &profile->account;

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];

        profile->samples += stack->count;
        profile->has_callers |= stack->depth > 1;
        account->idle += stack->locations[0]->idle ? stack->count : 0;
        account->approximate += stack->flags & PCSAMP_SAMPLE_APPROXIMATE ? stack->count : 0;
        account->cut += stack->flags & PCSAMP_SAMPLE_CUT ? stack->count : 0;
        account->corrupt += stack->flags & PCSAMP_SAMPLE_CORRUPT ? stack->count : 0;
        functions[stack->locations[0]->frames[0].function->index]->self += stack->count;
        for (guint depth = 0; depth < stack->depth; depth++) {
            for (guint j = 0; j < stack->locations[depth]->frame_count; j++) {
                guint function = stack->locations[depth]->frames[j].function->index;
                if (counted_in[function] != stack)
                    functions[function]->total += stack->count;
                counted_in[function] = stack;
            }
        }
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
    g_autofree Stack *draft = g_malloc(sizeof *draft + LOCATIONS_MAX * sizeof *draft->locations);
    Builder builder = {profile,      programs,     locator_new(profile),
                       first_stacks, later_stacks, .draft = draft};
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
