/* Binary search, in arrays sorted by a 32-bit key or by an address. */
#ifndef SUPPORT_SEARCH_H
#define SUPPORT_SEARCH_H

#include "support/address.h"

/* The items are `stride` bytes apart, and each begins with its key, a guint32.
 * Returns how many have a key that is at most this one. */
static inline guint count_up_to(const void *items, guint count, gsize stride, guint32 key)
{
    guint low = 0;

    /* In this form it compiles without a branch on the keys, which could not be predicted. */
    for (; count > 1; count -= count / 2)
        low += *(const guint32 *)((const char *)items + (low + count / 2) * stride) <= key
                   ? count / 2
                   : 0;
    return low + (count && *(const guint32 *)((const char *)items + low * stride) <= key);
}

#define ARRAY_COUNT_UP_TO(array, type, key)                                                        \
    count_up_to((array)->data, (array)->len, sizeof(type), key)

/* Orders such items. */
static inline int compare_keys(const void *one, const void *other)
{
    guint32 first = *(const guint32 *)one, second = *(const guint32 *)other;

    return (first > second) - (first < second);
}

/* As count_up_to, for pointers to items whose key, an Address, lies `offset` bytes in. */
static inline guint count_pointers_up_to(const GPtrArray *items, gsize offset, Address key)
{
    guint low = 0;

    for (guint end = items->len; low < end;) {
        guint middle = (low + end) / 2;
        if (G_STRUCT_MEMBER(const Address, items->pdata[middle], offset) <= key)
            low = middle + 1;
        else
            end = middle;
    }
    return low;
}

/* Likewise for an array of items that begin with an Address. */
static inline guint count_addresses_up_to(const GArray *items, Address key)
{
    gsize stride = g_array_get_element_size((GArray *)items);
    guint low = 0;

    for (guint count = items->len; count > 0; count /= 2) {
        if (G_STRUCT_MEMBER(const Address, items->data, (low + count / 2) * stride) <= key)
            low += count - count / 2;
    }
    return low;
}

#endif
