/* Comparisons for sorting. Each returns less than 0, 0 or more than 0, as strcmp does. */
#ifndef SUPPORT_ORDER_H
#define SUPPORT_ORDER_H

#include <glib.h>

static inline int compare_numbers(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

/* For an array of pointers to text. */
static inline int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

#endif
