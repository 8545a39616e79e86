/* Shell's sort, which is short and needs no stack. */
#include "cpu.h"

typedef __SIZE_TYPE__ size_t;

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));

static void swap(char *one, char *other, size_t size)
{
    for (; size > 0; size--) {
        char kept = *one;
        *one++ = *other;
        *other++ = kept;
    }
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    char *first = base;

    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;

        size_t stride = gap * size;
        for (char *unsorted = first + stride; unsorted < first + count * size; unsorted += size)
            for (char *item = unsorted; item >= first + stride && compare(item - stride, item) > 0;
                 item -= stride)
                swap(item - stride, item, size);
    }
}
