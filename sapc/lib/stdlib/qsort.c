/* Introsort: a quicksort that hands a range to heapsort when its pivots keep turning out badly. */
#include "../internal.h"
#include <stdlib.h>

enum {
    SHORT_RANGE = 8
};

typedef struct {
    size_t size;
    int (*compare)(const void *, const void *);
} Elements;

static inline void swap(const Elements *elements, char *left, char *right)
{
    size_t size = elements->size;

    for (; size >= sizeof(AnyWord); size -= sizeof(AnyWord)) {
        AnyWord held = *(AnyWord *)left;
        *(AnyWord *)left = *(AnyWord *)right;
        *(AnyWord *)right = held;
        left += sizeof(AnyWord);
        right += sizeof(AnyWord);
    }
    for (; size; size--, left++, right++) {
        char held = *left;
        *left = *right;
        *right = held;
    }
}

/* Returns whether the two had to change places. */
static inline bool put_in_order(const Elements *elements, char *left, char *right)
{
    if (elements->compare(left, right) <= 0)
        return false;
    swap(elements, left, right);
    return true;
}

static void qsort_by_insertion(const Elements *elements, char *base, size_t count)
{
    size_t size = elements->size;

    for (size_t sorted = 1; sorted < count; sorted++) {
        char *at = base + sorted * size;

        while (at > base && put_in_order(elements, at - size, at))
            at -= size;
    }
}

static void qsort_sift_down(const Elements *elements, char *base, size_t parent, size_t count)
{
    size_t size = elements->size;

    while (parent < count / 2) {
        size_t child = 2 * parent + 1;

        if (child + 1 < count &&
            elements->compare(base + (child + 1) * size, base + child * size) > 0)
            child++;
        if (!put_in_order(elements, base + child * size, base + parent * size))
            return;
        parent = child;
    }
}

static void qsort_by_heap(const Elements *elements, char *base, size_t count)
{
    for (size_t parent = count / 2; parent--;)
        qsort_sift_down(elements, base, parent, count);
    while (--count) {
        swap(elements, base, base + count * elements->size);
        qsort_sift_down(elements, base, 0, count);
    }
}

/* Returns the pivot's final index. Both scans stop at equal elements, which splits those evenly,
 * and both are bounded, since a program's comparison may not be a true order. */
static size_t qsort_partition(const Elements *elements, char *base, size_t count)
{
    size_t size = elements->size;
    char *low = base + size, *middle = base + count / 2 * size, *high = base + (count - 1) * size;

    put_in_order(elements, low, middle);
    if (put_in_order(elements, middle, high))
        put_in_order(elements, low, middle);
    swap(elements, base, middle);

    for (;; low += size, high -= size) {
        while (low <= high && elements->compare(base, low) > 0)
            low += size;
        while (low <= high && elements->compare(high, base) > 0)
            high -= size;
        if (low >= high)
            break;
        swap(elements, low, high);
    }
    swap(elements, base, high);
    return (size_t)(high - base) / size;
}

static void qsort_range(const Elements *elements, char *base, size_t count, unsigned splits_left)
{
    while (count > SHORT_RANGE) {
        if (!splits_left--) {
            qsort_by_heap(elements, base, count);
            return;
        }

        size_t before = qsort_partition(elements, base, count);

        qsort_range(elements, base, before, splits_left);
        base += (before + 1) * elements->size;
        count -= before + 1;
    }
    qsort_by_insertion(elements, base, count);
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    Elements elements = {size, compare};
    unsigned splits = 0; /* 2 log2(count), which also bounds the recursion */

    for (size_t rest = count; rest > 1; rest /= 2)
        splits += 2;
    if (size)
        qsort_range(&elements, base, count, splits);
}
