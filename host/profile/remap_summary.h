/* The cost of a profile's remaps, summed by window and by task. */
#ifndef PROFILE_REMAP_SUMMARY_H
#define PROFILE_REMAP_SUMMARY_H

#include "profile/profile.h"

typedef struct {
    guint64 count;
    double seconds; /* without the cost of measuring; NAN without a TSC */
} RemapTotal;

typedef struct {
    guint32 window, size; /* of a window's sum; size 0 is all that found the table full */
    const Label *task;    /* of a task's sum; NULL is outside any task */
    RemapTotal cost;
} RemapSum;

/* The sums take the profile's filter of tasks. */
typedef struct {
    GArray *windows, *tasks; /* of RemapSum, the costliest first */
    RemapTotal total;
    double measuring; /* the seconds that measuring all remaps took, whatever the filter */
    double run;       /* the seconds of all CPUs, less those and the sampler's; NAN if unknown */
} RemapSummary;

RemapSummary remap_summary(const Profile *profile);
void remap_summary_clear(RemapSummary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RemapSummary, remap_summary_clear)

/* From 0 to 1, or NAN. */
double remap_share(const RemapSummary *summary, const RemapTotal *cost);

/* Warns if remapping took so much of the run that it hides the rest. Needs the account. */
void warn_of_costly_remaps(Profile *profile);

#endif
