/* Splits a double into its whole part and its fraction, both with its sign. */
#include <math.h>

double modf(double value, double *whole)
{
    /* From here on a double has no fraction. NaN fails both comparisons. */
    const double all_whole = 0x1p52;

    *whole = value > -all_whole && value < all_whole
                 ? __builtin_copysign((double)(long long)value, value)
                 : value;
    return __builtin_copysign(*whole == value ? 0 : value - *whole, value);
}
