/* How far a share of samples can be trusted. */
#ifndef PROFILE_STATISTICS_H
#define PROFILE_STATISTICS_H

#include <glib.h>
#include <stdbool.h>

#define Z_95 1.959963984540054

enum {
    ENOUGH_SAMPLES = 1000 /* for shares within about 3 points */
};

/* From 0 to 1. */
typedef struct {
    double low, high;
} Interval;

/* 0 if there are no samples. */
double share_of(guint64 count, guint64 samples);
/* Wilson's 95% score interval for the true share. */
Interval wilson_interval(guint64 count, guint64 samples);

/* The chance of shares at least this far apart, were the true shares equal. */
double p_value_of_shares(guint64 old_count, guint64 old_samples, guint64 new_count,
                         guint64 new_samples);
/* The same for times, where each count stands for that many periods. */
double p_value_of_times(guint64 old_count, double old_period, guint64 new_count, double new_period);
/* Holm's correction, in place: each value then allows for all the others having been tried. */
void correct_p_values(double *values, guint count);

#endif
