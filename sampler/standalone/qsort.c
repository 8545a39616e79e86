/* An insertion sort: the histogram's batches are short, and mostly in order already. */
#include "cpu.h"

void qsort(void *base, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
           int (*compare)(const void *, const void *));

void qsort(void *base, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
           int (*compare)(const void *, const void *))
{
    char *first = base;

    for (char *unsorted = first + size; unsorted < first + count * size; unsorted += size) {
        for (char *item = unsorted; item > first && compare(item - size, item) > 0; item -= size) {
            for (char *byte = item; byte < item + size; byte++) {
                char kept = *byte;
                *byte = *(byte - size);
                *(byte - size) = kept;
            }
        }
    }
}
