/* A sample stands for time with interrupts off in two cases.
 *
 * 1. The sampler flagged it as late. That catches any wait of over 2.5 us, or 7.5 on an uneven
 *    machine, also for a handler.
 * 2. It lies on a landing, such as just after a sti, and is in excess there. The next instruction
 *    runs as often, so its samples tell how many of the landing's were on time. That catches
 *    shorter waits, and those of clocks that time none. */
#include "load/masked_time.h"

#include <math.h>

#include "load/landings.h"
#include "pcsampler.h"
#include "profile/statistics.h"

#define NOTABLE_SHARE 0.01 /* a smaller excess comes about by chance */
#define SLOW_TICKS    0.9  /* late, of all ticks */
#define SLOW_WAKES    0.97 /* late, of the time after a hlt */

typedef struct {
    Profile *profile;
    bool trusts_late, trusts_late_idle;
    GHashTable *weights; /* the bytes of an instruction to its samples that are not late */
    guint64 *masked;     /* for each stack, how much of its weight is to move */
} Separator;

bool clock_is_maskable(const Account *account)
{
    return account->clock == PCSAMP_CLOCK_PIT || account->clock == PCSAMP_CLOCK_RTC ||
           account->clock == PCSAMP_CLOCK_EXTERNAL || (account->from_histogram && !account->clock);
}

static bool is_above(guint64 part, guint64 whole, double share)
{
    return whole > 0 && wilson_interval(part, whole).low > share;
}

bool is_slow_to_interrupt(const Account *account)
{
    return account->flags & PCSAMP_RUN_WALL_CLOCK ||
           is_above(account->late, account->timed, SLOW_TICKS);
}

/* A CPU can be prompt at work, and yet slow to wake from a hlt. */
static bool is_slow_to_wake(const Profile *profile)
{
    guint64 idle = 0, late = 0;

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        guint64 weight = stack->leaf->idle ? stack_weight(stack) : 0;

        idle += weight;
        late += stack->flags & PCSAMP_SAMPLE_LATE ? weight : 0;
    }
    return is_above(late, idle, SLOW_WAKES);
}

static bool is_late(const Separator *separator, const Stack *stack)
{
    return stack->flags & PCSAMP_SAMPLE_LATE && separator->trusts_late &&
           (!stack->leaf->idle || separator->trusts_late_idle);
}

static guint64 weight_at(const Separator *separator, const guint8 *bytes)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(separator->weights, bytes));
}

static void weigh_instructions(Separator *separator)
{
    for (guint i = 0; i < separator->profile->stacks->len; i++) {
        const Stack *stack = separator->profile->stacks->pdata[i];
        const guint8 *bytes = sampled_bytes(stack->leaf);

        if (bytes && !is_late(separator, stack))
            g_hash_table_insert(
                separator->weights, (gpointer)bytes,
                GSIZE_TO_POINTER(weight_at(separator, bytes) + stack_weight(stack)));
    }
}

/* The share of the location's samples that is in excess, by three standard deviations or more.
 * An emulator on the wall clock interrupts only where a block starts, so there all of a loop's
 * samples lie at its head. */
static double excess_at(const Separator *separator, Landings *landings, const Location *location)
{
    Landing landing = landing_at(landings, location);
    const Instruction *first = landing.instruction;

    if (!first || (landing.has_other_ways_in && !separator->trusts_late))
        return 0;

    const guint8 *bytes = sampled_bytes(location);
    double here = (double)weight_at(separator, bytes);
    double next = ends_flow(first) ? 0 : (double)weight_at(separator, bytes + first->size);
    return here > next + 3 * sqrt(2 * next) ? 1 - next / here : 0;
}

static void find_masked(Separator *separator)
{
    const Profile *profile = separator->profile;
    g_autoptr(Landings) landings = landings_new(profile);
    g_autofree double *excesses = g_new(double, profile->locations->len);
    guint64 weight = 0, masked = 0;
    double owed = 0; /* by rounding: many stacks have one sample each */

    for (guint i = 0; i < profile->locations->len; i++) {
        const Location *location = profile->locations->pdata[i];
        bool is_sampled = weight_at(separator, sampled_bytes(location)) > 0;

        excesses[i] = is_sampled ? excess_at(separator, landings, location) : 0;
    }
    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        double share = is_late(separator, stack) ? 1 : excesses[stack->leaf->index];

        owed += share * (double)stack_weight(stack);
        separator->masked[i] =
            share == 1 ? stack_weight(stack) : MIN((guint64)owed, stack_weight(stack));
        owed = MAX(owed - (double)separator->masked[i], 0);
        weight += stack_weight(stack);
        masked += separator->masked[i];
    }
    for (guint i = 0; i < profile->stacks->len && share_of(masked, weight) < NOTABLE_SHARE; i++)
        if (!is_late(separator, profile->stacks->pdata[i]))
            separator->masked[i] = 0;
}

/* What has left a stack that keeps the rest. */
typedef struct {
    const Stack *part;
    guint64 owed; /* to it, in the timeline; in shares of the two's weight */
} Split;

/* Each part gets its share of the samples, evenly over time. */
static void split_timeline(GArray *timeline, Split *splits)
{
    for (guint i = 0; timeline && i < timeline->len; i++) {
        Sample *sample = &g_array_index(timeline, Sample, i);
        Split *split = &splits[sample->stack->index];

        if (!split->part)
            continue;

        guint64 whole = stack_weight(sample->stack) + stack_weight(split->part);
        split->owed += stack_weight(split->part);
        if (split->owed >= whole) {
            split->owed -= whole;
            sample->stack = split->part;
        }
    }
}

/* The target counts one event, so a stack's weight is all of its values. */
static void move_masked(StackBuilder *builder, const guint64 *masked)
{
    Profile *profile = builder->profile;
    guint count = profile->stacks->len;
    g_autofree Split *splits = g_new0(Split, count);

    for (guint i = 0; i < count; i++) {
        Stack *stack = profile->stacks->pdata[i];

        if (masked[i] == 0)
            continue;
        if (masked[i] < stack_weight(stack)) {
            stack->values[0] -= masked[i];
            splits[i].part = stack = add_separate_stack(builder, stack);
            stack->values[0] = masked[i];
        }
        stack->leaf = locate_masked(builder->locator, stack->leaf);
    }
    split_timeline(profile->timeline, splits);
}

void separate_masked_time(StackBuilder *builder)
{
    Profile *profile = builder->profile;

    if (!clock_is_maskable(&profile->account))
        return;

    g_autoptr(GHashTable) weights = g_hash_table_new(NULL, NULL);
    g_autofree guint64 *masked = g_new(guint64, profile->stacks->len);
    Separator separator = {profile, !is_slow_to_interrupt(&profile->account),
                           !is_slow_to_wake(profile), weights, masked};

    weigh_instructions(&separator);
    find_masked(&separator);
    move_masked(builder, masked);
}
