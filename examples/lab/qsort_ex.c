/* Sorts throws of two dice with qsort, and counts the equal ones: a histogram. */
#include <stdio.h>
#include <stdlib.h>

#define THROWS 3600

static int sums[THROWS];

/* qsort passes pointers to two elements. */
static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    for (int index = 0; index < THROWS; index++)
        sums[index] = 2 + rand() % 6 + rand() % 6;

    qsort(sums, THROWS, sizeof sums[0], compare);

    for (int first = 0, next = 0; first < THROWS; first = next) {
        while (next < THROWS && sums[next] == sums[first])
            next++;
        printf("%2d %4d\n", sums[first], next - first);
    }
    return 0;
}
