#include "load/capture_choice.h"

#include "load/counts.h"
#include "support/messages.h"

static const Capture *capture_at(const GPtrArray *captures, guint index)
{
    return captures->pdata[index];
}

static bool is_capture(const Capture *capture)
{
    return !capture->is_histogram && !capture->discarded;
}

static bool is_not_bare(const Capture *capture)
{
    return !capture->is_bare && !capture->discarded;
}

/* Those that pass the test, or if none does, all that were not discarded. */
static GPtrArray *prefer(const GPtrArray *captures, bool (*test)(const Capture *))
{
    GPtrArray *passed = g_ptr_array_new();

    for (guint i = 0; i < captures->len; i++)
        if (test(capture_at(captures, i)))
            g_ptr_array_add(passed, captures->pdata[i]);
    for (guint i = 0, count = passed->len ? 0 : captures->len; i < count; i++)
        if (!capture_at(captures, i)->discarded)
            g_ptr_array_add(passed, captures->pdata[i]);
    return passed;
}

static guint number_of(GPtrArray *candidates, const Capture *capture)
{
    guint index = 0;

    g_ptr_array_find(candidates, capture, &index);
    return index + 1;
}

/* The captures that are left out for one reason: how many, and the first with its cause. */
typedef struct {
    guint count;
    const Capture *first, *cause;
} Omission;

static void omit(Omission *omission, GPtrArray *chosen, guint index, const Capture *cause)
{
    const Capture *capture = g_ptr_array_remove_index(chosen, index);

    if (omission->count++ == 0)
        *omission = (Omission){1, capture, cause};
}

static void tell_omission(Profile *profile, GPtrArray *candidates, Omission omission,
                          const char *relation, const char *advice)
{
    g_autofree char *others = g_strdup_printf(" (nor were %u more)", omission.count - 1);

    if (omission.count)
        warnings_add(profile->warnings, "not-merged",
                     "capture %u was not merged%s, since capture %u %s; %s",
                     number_of(candidates, omission.first), omission.count > 1 ? others : "",
                     number_of(candidates, omission.cause), relation, advice);
}

/* Merging samples with themselves would only narrow the intervals. */
static void drop_repeats(GPtrArray *chosen, GPtrArray *candidates, Profile *profile)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    Omission identical = {0}, continued = {0};

    for (guint i = 0; i < chosen->len; i++) {
        const Capture *capture = capture_at(chosen, i);
        const Counts *counts = capture->listener_data;
        const Capture *twin = counts ? g_hash_table_lookup(seen, &counts->signature) : NULL;

        if (twin) {
            omit(&identical, chosen, i--, twin);
        } else if (counts) {
            g_hash_table_insert(seen, (gpointer)&counts->signature, (gpointer)capture);
            if (i > 0 && capture_at(chosen, i - 1)->listener_data == counts->previous &&
                counts_continue_previous(counts))
                omit(&continued, chosen, --i, capture);
        }
    }
    tell_omission(profile, candidates, identical, "is identical to it",
                  "runs are repeatable, so only another --seed adds information");
    tell_omission(profile, candidates, continued, "is a later dump of the same samples",
                  "call PCsamp_reset between dumps");
}

/* For the caller to free. */
static char *kind_of(const Capture *capture)
{
    const char *event = capture_event(capture, 0)->name;
    const guint32 *caches = capture->outside ? capture->outside->cache_bytes : NULL;

    if (caches && caches[0])
        return g_strdup_printf("cycles with --cache %uK,%uK,%uK", caches[0] >> 10, caches[1] >> 10,
                               caches[2] >> 10);
    return g_strdup_printf("%s %s", event, capture->outside ? "from outside" : "from the target");
}

static bool are_of_one_kind(const GPtrArray *chosen, GPtrArray *candidates, GError **error)
{
    const Capture *first = capture_at(chosen, 0);
    g_autofree char *kind = kind_of(first);

    for (guint i = 1; i < chosen->len; i++) {
        const Capture *other = capture_at(chosen, i);
        g_autofree char *other_kind = kind_of(other);

        if (g_str_equal(kind, other_kind))
            continue;
        g_set_error(error, PCSAMP_ERROR, 0,
                    "capture %u has %s and capture %u has %s, so they cannot be merged; choose one "
                    "with --capture N",
                    number_of(candidates, first), kind, number_of(candidates, other), other_kind);
        return false;
    }
    return true;
}

static void keep_one(GPtrArray *chosen, gpointer capture)
{
    g_ptr_array_set_size(chosen, 0);
    g_ptr_array_add(chosen, capture);
}

static void tell_default(Profile *profile, GPtrArray *candidates, const Capture *taken)
{
    warnings_add(profile->warnings, "several-captures",
                 "the log holds %u captures; took capture %u, the last %s, which starts at line "
                 "%" G_GUINT64_FORMAT "; choose with --capture N, or --merge them",
                 candidates->len, number_of(candidates, taken),
                 taken == candidates->pdata[candidates->len - 1] ? "one" : "that is no histogram",
                 taken->log_line);
}

GPtrArray *choose_captures(const GPtrArray *captures, const ProfileOptions *options,
                           Profile *profile, GError **error)
{
    /* Beside the real thing, bare pairs are just the program's own output. */
    g_autoptr(GPtrArray) candidates = prefer(captures, is_not_bare);
    g_autoptr(GPtrArray) chosen =
        prefer(candidates, options->every_capture ? is_not_bare : is_capture);
    const char *choice = options->merge ? "all" : options->capture;
    guint64 number = 1;

    if (chosen->len == 0)
        return g_steal_pointer(&chosen);
    if (g_strcmp0(choice, "all") == 0) {
        if (!are_of_one_kind(chosen, candidates, error))
            return NULL;
        if (!options->every_capture)
            drop_repeats(chosen, candidates, profile);
    } else if (!choice || g_str_equal(choice, "last")) {
        /* A histogram and a capture are most likely two forms of one run. */
        if (!choice && (chosen->len > 1 || candidates->len > 2))
            tell_default(profile, candidates, capture_at(chosen, chosen->len - 1));
        keep_one(chosen, chosen->pdata[chosen->len - 1]);
    } else if (g_str_equal(choice, "first") ||
               g_ascii_string_to_unsigned(choice, 10, 1, candidates->len, &number, NULL)) {
        keep_one(chosen, candidates->pdata[number - 1]);
    } else {
        g_set_error(error, PCSAMP_ERROR, 0,
                    "there is no capture '%s': give --capture a number from 1 to %u, or first, "
                    "last or all",
                    choice, candidates->len);
        return NULL;
    }
    profile->account.captures_in_log = candidates->len;
    profile->account.captures_taken = chosen->len;
    profile->account.capture_number = number_of(candidates, capture_at(chosen, 0));
    return g_steal_pointer(&chosen);
}
