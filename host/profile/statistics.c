#include "profile/statistics.h"

#include <math.h>

double share_of(guint64 count, guint64 samples)
{
    return samples ? (double)count / (double)samples : 0;
}

Interval wilson_interval(guint64 count, guint64 samples)
{
    if (samples == 0)
        return (Interval){0, 1};

    double n = (double)samples, share = share_of(count, samples), pull = Z_95 * Z_95 / n;
    double middle = (share + pull / 2) / (1 + pull);
    double reach = Z_95 * sqrt(share * (1 - share) / n + pull / (4 * n)) / (1 + pull);

    return (Interval){count == 0 ? 0 : middle - reach, count == samples ? 1 : middle + reach};
}

/* Two-sided, for a count that is nearly normal. Half a sample is taken off the deviation, so that a
 * handful of samples proves nothing. */
static double p_value(double count, double expected, double variance)
{
    double deviation = fabs(count - expected) - 0.5;

    return deviation > 0 && variance > 0 ? erfc(deviation / sqrt(2 * variance)) : 1;
}

/* Were the shares equal, the function's samples would fall to the runs hypergeometrically. */
double p_value_of_shares(guint64 old_count, guint64 old_samples, guint64 new_count,
                         guint64 new_samples)
{
    guint64 samples = old_samples + new_samples;
    double both = (double)(old_count + new_count), part = share_of(new_samples, samples);
    double rest = 1 - share_of(old_count + new_count, samples);

    return p_value((double)new_count, both * part, both * part * (1 - part) * rest);
}

/* Were the times equal, they would fall to the runs binomially, by the runs' rates. */
double p_value_of_times(guint64 old_count, double old_period, guint64 new_count, double new_period)
{
    double both = (double)(old_count + new_count), part = old_period / (old_period + new_period);

    return p_value((double)new_count, both * part, both * part * (1 - part));
}

static int compare_values(gconstpointer left, gconstpointer right)
{
    double a = **(double *const *)left, b = **(double *const *)right;

    return (a > b) - (a < b);
}

void correct_p_values(double *values, guint count)
{
    g_autoptr(GPtrArray) rising = g_ptr_array_new();
    double least = 0;

    for (guint i = 0; i < count; i++)
        g_ptr_array_add(rising, &values[i]);
    g_ptr_array_sort(rising, compare_values);
    for (guint i = 0; i < count; i++) {
        double *value = rising->pdata[i];
        least = fmax(least, fmin(1, *value * (count - i)));
        *value = least;
    }
}
