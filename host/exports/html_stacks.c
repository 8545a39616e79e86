#include "exports/html_stacks.h"

#include <math.h>

#include "exports/html_json.h"
#include "profile/word_set.h"

enum {
    MAX_SLICES = 1000
};

/* Slices end at round times, so that --from and --to can name any range of them exactly. */
typedef struct {
    double digit; /* 1, 2 or 5 */
    int exponent; /* a slice lasts digit * 10^exponent */
    double first; /* how many slices would come before the first */
} Slicing;

static void write_callers(const Profile *profile, FILE *stream)
{
    NumberList list = numbers_begin("callers", stream);

    for (guint i = 0; i < profile->callers->len; i++) {
        const Caller *caller = profile->callers->pdata[i];

        numbers_add(&list, caller->caller ? i - caller->caller->index : 0);
        numbers_add(&list, caller->location->index);
    }
    numbers_end(&list);
}

static guint add_context(const Stack *stack, WordSet *known, json_t *contexts)
{
    const Module *program = stack_program(stack);
    const int values[] = {stack->task ? (int)stack->task->index + 1 : 0,
                          program ? (int)program->index + 1 : 0,
                          (stack->flags & PCSAMP_SAMPLE_USER) != 0,
                          stack->mark ? (int)stack->mark->index + 1 : 0, stack->cpu};
    guint index = word_set_add(known, values, sizeof values);

    if (index == json_array_size(contexts))
        json_array_append_new(contexts, json_pack("{s:i, s:i, s:i, s:i, s:i}", "task", values[0],
                                                  "program", values[1], "mode", values[2], "mark",
                                                  values[3], "cpu", values[4]));
    return index;
}

static void write_stacks(const Profile *profile, FILE *stream)
{
    g_autoptr(WordSet) known = word_set_new();
    json_t *contexts = json_array();
    NumberList list = numbers_begin("stacks", stream);

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];

        numbers_add(&list, stack->caller ? stack->caller->index + 1 : 0);
        numbers_add(&list, stack->leaf->index);
        numbers_add(&list, add_context(stack, known, contexts));
    }
    numbers_end(&list);
    html_write_member("contexts", contexts, stream);
}

/* The same number that reading its decimal digits would give. */
static double slice_start(const Slicing *slicing, double slice)
{
    double digits = (slicing->first + slice) * slicing->digit;
    double power = pow(10, abs(slicing->exponent));

    return slicing->exponent < 0 ? digits / power : digits * power;
}

/* The shortest slices that are not too many, and none shorter than `least`. */
static Slicing choose_slicing(double start, double last, double least)
{
    Slicing slicing = {1, (int)floor(log10(MAX(least, last / 1e12))), 0};

    for (;;) {
        slicing.first = 0;
        double length = slice_start(&slicing, 1);

        slicing.first = floor(start / length);
        slicing.first -= slice_start(&slicing, 0) > start;
        if (length >= least * 0.999 && slice_start(&slicing, MAX_SLICES) > last)
            return slicing;
        slicing.exponent += slicing.digit == 5;
        slicing.digit = slicing.digit == 1 ? 2 : slicing.digit == 2 ? 5 : 1;
    }
}

typedef struct {
    guint64 weight, calls;
} Sum;

static void add_entry(NumberList *list, const Profile *profile, guint stack, Sum sum)
{
    numbers_add(list, stack);
    numbers_add(list, sum.weight);
    if (profile->unit->is_exact)
        numbers_add(list, sum.calls);
}

/* Returns how many entries it wrote, and leaves the sums at zero, as it found them. */
static guint write_slice(NumberList *list, const Profile *profile, const Sample *first,
                         const Sample *end, Sum *sums)
{
    guint count = 0;

    for (const Sample *sample = first; sample < end; sample++) {
        sums[sample->stack->index].weight += sample->weight;
        sums[sample->stack->index].calls += sample->calls;
    }
    for (const Sample *sample = first; sample < end; sample++) {
        Sum *sum = &sums[sample->stack->index];

        if (sum->weight || sum->calls) {
            add_entry(list, profile, sample->stack->index, *sum);
            count++;
        }
        *sum = (Sum){0};
    }
    return count;
}

static void write_timeline(const Profile *profile, FILE *stream)
{
    const Sample *next = &g_array_index(profile->timeline, Sample, 0);
    const Sample *last = next + profile->timeline->len - 1;
    Slicing slicing =
        choose_slicing(next->time, last->time, profile->period > 0 ? profile->period : 1);
    g_autofree Sum *sums = g_new0(Sum, profile->stacks->len);
    json_t *sizes = json_array();
    NumberList list = numbers_begin("entries", stream);

    while (next <= last) {
        double end = slice_start(&slicing, (double)json_array_size(sizes) + 1);
        const Sample *first = next;

        while (next <= last && next->time < end)
            next++;
        json_array_append_new(sizes, json_integer(write_slice(&list, profile, first, next, sums)));
    }
    numbers_end(&list);
    html_write_member("slices", sizes, stream);
    html_write_member("time",
                      json_pack("{s:f, s:f, s:s}", "start", slice_start(&slicing, 0), "step",
                                slice_start(&slicing, 1 - slicing.first), "unit",
                                profile->period > 0 ? "s" : "ticks"),
                      stream);
}

static void write_one_slice_for_all(const Profile *profile, FILE *stream)
{
    NumberList list = numbers_begin("entries", stream);

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];

        add_entry(&list, profile, i, (Sum){stack->weight, stack->calls});
    }
    numbers_end(&list);
    html_write_member("slices", json_pack("[I]", (json_int_t)profile->stacks->len), stream);
}

void html_write_stacks(const Profile *profile, FILE *stream)
{
    write_callers(profile, stream);
    write_stacks(profile, stream);
    if (profile->timeline && profile->timeline->len)
        write_timeline(profile, stream);
    else
        write_one_slice_for_all(profile, stream);
}
