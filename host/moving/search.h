/* Binary search, for the sorted arrays of this folder. */
#ifndef MOVING_SEARCH_H
#define MOVING_SEARCH_H

#include <glib.h>

/* The items are `stride` bytes apart, and each begins with its key, a guint32.
 * Returns how many have a key that is at most this one. */
static inline guint count_up_to(const void *items, guint count, gsize stride, guint32 key)
{
    guint low = 0;

    while (low < count) {
        guint middle = low + (count - low) / 2;
        if (*(const guint32 *)((const char *)items + middle * stride) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define ARRAY_COUNT_UP_TO(array, type, key)                                                        \
    count_up_to((array)->data, (array)->len, sizeof(type), key)

/* Orders such items. */
static inline int compare_keys(const void *one, const void *other)
{
    guint32 first = *(const guint32 *)one, second = *(const guint32 *)other;

    return (first > second) - (first < second);
}

#endif
