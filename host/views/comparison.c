#include "views/comparison.h"

#include <math.h>

#include "profile/cost.h"
#include "profile/statistics.h"
#include "views/matching.h"
#include "views/table_text.h"

#define SIGNIFICANCE 0.05
#define LEAST_CAUSE  0.01 /* of the largest growth */

enum {
    CAUSES_NAMED = 3
};

enum {
    OLD,
    NEW,
    RUNS
};

enum {
    SHARE,
    TIME,
    MEASURES
};

typedef struct {
    const char *name;
    const Function *function; /* of either run */
    guint64 counts[RUNS], calls[RUNS];
    double changes[MEASURES];
    double p_values[MEASURES];
} Change;

typedef struct {
    const Profile *profiles[RUNS];
    double periods[RUNS]; /* NAN if unknown */
    bool by_total;
    bool shows_calls; /* both runs have them, beside the chosen event */
    guint count;      /* of the functions that were compared */
} Comparison;

static void add_change(GArray *changes, const Comparison *comparison, const char *name,
                       const Function *old, const Function *new)
{
    const Function *functions[RUNS] = {old, new};
    const double *periods = comparison->periods;
    Change change = {.name = name, .function = new && (!old || old->only_inlined) ? new : old};
    const guint64 *counts = change.counts;
    guint64 samples[RUNS];

    for (guint run = OLD; run < RUNS; run++) {
        samples[run] = comparison->profiles[run]->weight;
        if (!functions[run])
            continue;
        change.counts[run] = comparison->by_total ? functions[run]->total : functions[run]->self;
        if (comparison->shows_calls)
            change.calls[run] = calls_in(comparison->profiles[run], functions[run]->values);
    }
    if (counts[OLD] + counts[NEW] == 0 && change.calls[OLD] == change.calls[NEW])
        return;
    change.changes[SHARE] =
        100 * (share_of(counts[NEW], samples[NEW]) - share_of(counts[OLD], samples[OLD]));
    change.changes[TIME] = (double)counts[NEW] * periods[NEW] - (double)counts[OLD] * periods[OLD];
    change.p_values[SHARE] =
        p_value_of_shares(counts[OLD], samples[OLD], counts[NEW], samples[NEW]);
    change.p_values[TIME] = p_value_of_times(counts[OLD], periods[OLD], counts[NEW], periods[NEW]);
    g_array_append_val(changes, change);
}

static GArray *list_changes(const Comparison *comparison)
{
    const Profile *old = comparison->profiles[OLD], *new = comparison->profiles[NEW];
    g_autoptr(GHashTable) matches = match_functions(old, new);
    g_autofree bool *is_matched = g_new0(bool, new->functions->len);
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));

    for (guint i = 0; i < old->functions->len; i++) {
        const Function *function = old->functions->pdata[i];
        const Function *match = g_hash_table_lookup(matches, function);
        add_change(changes, comparison, match ? match->name : function->name, function, match);
        if (match)
            is_matched[match->index] = true;
    }
    for (guint i = 0; i < new->functions->len; i++) {
        const Function *function = new->functions->pdata[i];
        if (!is_matched[i])
            add_change(changes, comparison, function->name, NULL, function);
    }
    return changes;
}

/* All the tests of the table are one family. */
static void correct_for_number(GArray *changes, guint measures)
{
    g_autofree double *values = g_new(double, changes->len *measures);

    for (guint i = 0; i < changes->len * measures; i++)
        values[i] = g_array_index(changes, Change, i / measures).p_values[i % measures];
    correct_p_values(values, changes->len * measures);
    for (guint i = 0; i < changes->len * measures; i++)
        g_array_index(changes, Change, i / measures).p_values[i % measures] = values[i];
}

/* A share also changes when other functions do, so it serves only where times are unknown. */
static guint measure_of(const Change *change)
{
    return isfinite(change->changes[TIME]) ? TIME : SHARE;
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    const Change *a = left, *b = right;
    double difference = fabs(b->changes[measure_of(b)]) - fabs(a->changes[measure_of(a)]);

    if (difference != 0)
        return difference > 0 ? 1 : -1;
    return (a->counts[NEW] < b->counts[NEW]) - (a->counts[NEW] > b->counts[NEW]);
}

static double growth_of(const Change *change)
{
    return (double)change->counts[NEW] - (double)change->counts[OLD];
}

static bool differs(const Change *change)
{
    return growth_of(change) != 0 || change->calls[OLD] != change->calls[NEW];
}

static int compare_exact_changes(gconstpointer left, gconstpointer right)
{
    const Change *a = left, *b = right;
    double difference = fabs(growth_of(b)) - fabs(growth_of(a));

    if (difference == 0)
        difference = differs(b) - differs(a);
    if (difference != 0)
        return difference > 0 ? 1 : -1;
    return (a->counts[NEW] < b->counts[NEW]) - (a->counts[NEW] > b->counts[NEW]);
}

static void add_exact_row(Table *table, const Comparison *comparison, const Change *change)
{
    for (guint run = OLD; run < RUNS; run++)
        table_add_number(table, (double)change->counts[run]);
    table_add_number(table, growth_of(change));
    table_add_number(table, 100 * growth_of(change) / (double)change->counts[OLD]);
    table_add_number(table, differs(change));
    for (guint run = OLD; run < RUNS; run++)
        table_add_number(table,
                         100 * share_of(change->counts[run], comparison->profiles[run]->weight));
    table_add_number(table, change->changes[SHARE]);
    for (guint run = OLD; run < RUNS; run++)
        table_add_calls(table, change->function, change->calls[run]);
    table_add_text(table, change->name);
}

/* "old_calls", or with no event a column that is in no format. */
static Column column_of(const char *run, const Event *event)
{
    g_autofree char *key = event ? g_strconcat(run, "_", event->name, NULL) : NULL;
    g_autofree char *heading = event ? g_strconcat(run, " ", event->name, NULL) : NULL;

    return (Column){g_intern_string(key), g_intern_string(heading),
                    event ? column_type_of(event) : COLUMN_COUNT, STYLE_PLAIN};
}

static Table *exact_table(const Comparison *comparison, GArray *changes)
{
    const Profile *old = comparison->profiles[OLD];
    const Event *calls = comparison->shows_calls ? old->calls : NULL;
    const Column columns[] = {
        column_of("old", old->event),
        column_of("new", old->event),
        {"change", "change", column_type_of(old->event), STYLE_SIGNED},
        {"change_percent", "by", COLUMN_PERCENT, STYLE_SIGNED},
        {"changed", "", COLUMN_FLAG, STYLE_PLAIN},
        {"old_percent", NULL, COLUMN_PERCENT, STYLE_PLAIN},
        {"new_percent", NULL, COLUMN_PERCENT, STYLE_PLAIN},
        {"share_change", NULL, COLUMN_NUMBER, STYLE_SIGNED},
        column_of("old", calls),
        column_of("new", calls),
        {"name", "function", COLUMN_TEXT, STYLE_PLAIN},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));

    for (guint i = 0; i < changes->len; i++)
        add_exact_row(table, comparison, &g_array_index(changes, Change, i));
    if (changes->len && differs(&g_array_index(changes, Change, 0)))
        table_add_footnote(
            table, "A star marks a change: %s.",
            old->event->is_estimated
                ? "these are a model's estimates, which also move when code or data does"
                : "exact counts have no sampling noise");
    else
        table_add_footnote(table, "The runs are equal in %s%s, function by function.",
                           old->event->name, calls ? " and calls" : "");
    return table;
}

static void add_row(Table *table, const Comparison *comparison, const Change *change)
{
    for (guint run = OLD; run < RUNS; run++)
        table_add_number(table, (double)change->counts[run]);
    for (guint measure = SHARE; measure < MEASURES; measure++) {
        bool is_known = isfinite(change->changes[measure]);

        for (guint run = OLD; run < RUNS; run++)
            table_add_number(
                table, measure == SHARE
                           ? 100 * share_of(change->counts[run], comparison->profiles[run]->weight)
                           : (double)change->counts[run] * comparison->periods[run]);
        table_add_number(table, change->changes[measure]);
        table_add_number(table,
                         is_known ? (double)(change->p_values[measure] < SIGNIFICANCE) : NAN);
        table_add_number(table, is_known ? change->p_values[measure] : NAN);
    }
    table_add_text(table, change->name);
}

static Table *sampled_table(const Comparison *comparison, GArray *changes)
{
    static const Column columns[] = {
        {"old_samples", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {"new_samples", NULL, COLUMN_COUNT, STYLE_PLAIN},
        {"old_percent", "old share", COLUMN_PERCENT, STYLE_PLAIN},
        {"new_percent", "new share", COLUMN_PERCENT, STYLE_PLAIN},
        {"share_change", "points", COLUMN_NUMBER, STYLE_SIGNED},
        {"share_significant", "", COLUMN_FLAG, STYLE_PLAIN},
        {"share_p", NULL, COLUMN_NUMBER, STYLE_PLAIN},
        {"old_seconds", "old time", COLUMN_SECONDS, STYLE_PLAIN},
        {"new_seconds", "new time", COLUMN_SECONDS, STYLE_PLAIN},
        {"time_change", "change", COLUMN_SECONDS, STYLE_SIGNED},
        {"time_significant", "", COLUMN_FLAG, STYLE_PLAIN},
        {"time_p", NULL, COLUMN_NUMBER, STYLE_PLAIN},
        {"name", "function", COLUMN_TEXT, STYLE_PLAIN},
    };
    const Profile *old = comparison->profiles[OLD], *new = comparison->profiles[NEW];
    const OutsideAccount *outside = &new->account.outside;
    bool knows_times = isfinite(comparison->periods[OLD] + comparison->periods[NEW]);
    Table *table = table_new(columns, G_N_ELEMENTS(columns));

    for (guint i = 0; i < changes->len; i++)
        add_row(table, comparison, &g_array_index(changes, Change, i));
    table_add_footnote(table,
                       "A star marks a significant change: more than sampling noise at 95%%, "
                       "corrected for the %u functions compared.",
                       comparison->count);
    if (knows_times && outside->is_used && !outside->is_on_wall_clock)
        table_add_footnote(table, "Times are QEMU's, in which all instructions take equally long; "
                                  "`pcsamp record --cycles` estimates a real CPU's.");
    if (knows_times &&
        old->account.kept + new->account.kept < old->account.taken + new->account.taken)
        table_add_footnote(table,
                           "Not every sample was kept, so times assume that the rest of each "
                           "run was like its kept part.");
    return table;
}

static bool has_any_change(const GArray *changes)
{
    for (guint i = 0; i < changes->len; i++)
        if (differs(&g_array_index(changes, Change, i)))
            return true;
    return false;
}

/* All waits end in the code that switches tasks, so only totals tell them apart. */
static Comparison comparison_of(const Profile *old, const Profile *new, bool by_total)
{
    return (Comparison){{old, new},
                        {seconds_per_weight(old), seconds_per_weight(new)},
                        by_total || old->event == old->waiting,
                        .shows_calls = profile_shows_calls(old) && profile_shows_calls(new)};
}

/* The largest first. */
static GArray *find_changes(Comparison *comparison, bool with_noise)
{
    bool is_sampled = comparison->profiles[OLD]->event->is_sampled;
    GArray *changes = list_changes(comparison);
    guint kept = 0;

    comparison->count = changes->len;
    if (is_sampled)
        correct_for_number(
            changes, isfinite(comparison->periods[OLD] + comparison->periods[NEW]) ? MEASURES : 1);
    g_array_sort(changes, is_sampled ? compare_changes : compare_exact_changes);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (with_noise ||
            (is_sampled ? change->p_values[measure_of(change)] < SIGNIFICANCE : differs(change)))
            g_array_index(changes, Change, kept++) = *change;
    }
    return g_array_set_size(changes, kept);
}

static Table *make_table(const Profile *old, const Profile *new, bool by_total, bool with_noise)
{
    Comparison comparison = comparison_of(old, new, by_total);
    g_autoptr(GArray) changes = find_changes(&comparison, with_noise);
    Table *table = (old->event->is_sampled ? sampled_table : exact_table)(&comparison, changes);

    if (why_runs_cannot_repeat(old, new) && has_any_change(changes))
        table_add_footnote(table,
                           "These runs cannot repeat, since %s: two runs of one program can "
                           "earn stars too.",
                           why_runs_cannot_repeat(old, new));
    return table;
}

Table *comparison_table(const Profile *old, const Profile *new, bool by_total)
{
    return make_table(old, new, by_total, true);
}

Table *table_of_changes(const Profile *old, const Profile *new, bool by_total)
{
    return make_table(old, new, by_total, false);
}

/* Of totals, the telling one holds much of the growth and little else. */
static double blame_of(const Change *change)
{
    return growth_of(change) > 0 ? pow(growth_of(change), 2) / (double)change->counts[NEW] : 0;
}

static int compare_blame(gconstpointer left, gconstpointer right)
{
    return (blame_of(left) < blame_of(right)) - (blame_of(left) > blame_of(right));
}

char *functions_that_grew(const Profile *old, const Profile *new)
{
    const Event *event = old->event;
    const Column column = {.type = event->is_sampled ? COLUMN_SECONDS : column_type_of(event),
                           .style = STYLE_SIGNED};
    Comparison comparison = comparison_of(old, new, false);
    g_autoptr(GArray) changes = find_changes(&comparison, false);
    GString *text = g_string_new(NULL);
    guint count = 0;
    double largest = 0;

    if (comparison.by_total)
        g_array_sort(changes, compare_blame);
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        Cell growth = {.number = event->is_sampled ? change->changes[TIME] : growth_of(change)};

        if (!(growth.number > LEAST_CAUSE * largest) || change->function->is_idle)
            continue;
        largest = MAX(largest, growth.number);
        if (count++ < CAUSES_NAMED) {
            g_autofree char *amount = table_cell_text(&column, growth);
            g_string_append_printf(text, "%s%s (%s)", text->len ? ", " : "", change->name, amount);
        }
    }
    if (count > CAUSES_NAMED)
        g_string_append_printf(text, " and %u more", count - CAUSES_NAMED);
    return g_string_free(text, FALSE);
}

const char *why_runs_cannot_repeat(const Profile *old, const Profile *new)
{
    return old->account.why_unrepeatable ? old->account.why_unrepeatable
                                         : new->account.why_unrepeatable;
}
