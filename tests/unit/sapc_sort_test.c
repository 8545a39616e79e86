/* The SAPC library's qsort: its results against the host's, and its number of comparisons. */
#include "tests/sapc/property.h"

TWIN(qsort);
TWIN(bsearch);

enum {
    LOG_COUNT = 14,
    COUNT = 1 << LOG_COUNT
};

static size_t element_size;
static long comparisons;
static int values[COUNT];

static int compare_bytes(const void *left, const void *right)
{
    return memcmp(left, right, element_size);
}

static int compare_ints(const void *left, const void *right)
{
    comparisons++;
    return sign_of(*(const int *)left - *(const int *)right);
}

static void elements_of_any_size_sort_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS / 20; round++) {
        size_t count = (size_t)below(200);
        int kinds = 1 + below(5);

        element_size = (size_t)below(13) + 1;

        size_t size = count * element_size;
        g_autofree char *block = g_malloc(1 + size), *theirs = g_malloc(1 + size);
        char *ours = block + 1; /* unaligned */

        for (size_t index = 0; index < size; index++)
            ours[index] = theirs[index] = (char)below(kinds);
        sapc_qsort(ours, count, element_size, compare_bytes);
        qsort(theirs, count, element_size, compare_bytes);
        assert_memory_equal(ours, theirs, size);

        for (size_t at = 0; at < size; at += element_size) {
            const char *found = sapc_bsearch(theirs + at, ours, count, element_size, compare_bytes);

            assert_non_null(found);
            assert_memory_equal(found, theirs + at, element_size);
        }
        assert_null(sapc_bsearch("not among them", ours, count, element_size, compare_bytes));
    }
}

static void assert_sorts_within(int (*compare)(const void *, const void *), double times_n_log_n)
{
    comparisons = 0;
    sapc_qsort(values, COUNT, sizeof values[0], compare);
    assert_in_range(comparisons, COUNT - 1, times_n_log_n * COUNT * LOG_COUNT);
    for (int index = 1; index < COUNT; index++)
        assert_true(compare(&values[index - 1], &values[index]) <= 0);
}

#define ASSERT_SHAPE_SORTS_WITHIN(value, times_n_log_n)                                            \
    do {                                                                                           \
        for (int index = 0; index < COUNT; index++)                                                \
            values[index] = value;                                                                 \
        assert_sorts_within(compare_ints, times_n_log_n);                                          \
    } while (0)

static void common_shapes_take_n_log_n(void **state)
{
    (void)state;
    ASSERT_SHAPE_SORTS_WITHIN(index, 1);
    ASSERT_SHAPE_SORTS_WITHIN(7, 1);
    ASSERT_SHAPE_SORTS_WITHIN(-index, 1.5);
    ASSERT_SHAPE_SORTS_WITHIN(below(3), 1.5);
    ASSERT_SHAPE_SORTS_WITHIN(below(COUNT), 1.5);
    ASSERT_SHAPE_SORTS_WITHIN(MIN(index, COUNT - index), 4);
}

/* McIlroy's adversary, which makes any plain quicksort quadratic. An element has no rank until
 * it must, and the one that looks like the pivot is then given the lowest that is left. */
static int ranks[COUNT], ranked, likely_pivot;

static int compare_as_adversary(const void *left, const void *right)
{
    int first = *(const int *)left, second = *(const int *)right;

    if (ranks[first] == COUNT && ranks[second] == COUNT)
        ranks[first == likely_pivot ? first : second] = ranked++;
    if (ranks[first] == COUNT)
        likely_pivot = first;
    else if (ranks[second] == COUNT)
        likely_pivot = second;
    return compare_ints(&ranks[first], &ranks[second]);
}

static void an_adversary_gets_n_log_n_too(void **state)
{
    (void)state;
    for (int index = 0; index < COUNT; index++) {
        values[index] = index;
        ranks[index] = COUNT;
    }
    assert_sorts_within(compare_as_adversary, 4.5);
}

static int compare_at_random(const void *left, const void *right)
{
    return compare_ints(left, right) * (below(3) - 1);
}

static void a_false_order_loses_no_element(void **state)
{
    (void)state;
    for (int index = 0; index < COUNT; index++)
        values[index] = index;
    sapc_qsort(values, COUNT, sizeof values[0], compare_at_random);
    qsort(values, COUNT, sizeof values[0], compare_ints);
    for (int index = 0; index < COUNT; index++)
        assert_int_equal(values[index], index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_of_any_size_sort_as_on_the_host),
        cmocka_unit_test(common_shapes_take_n_log_n),
        cmocka_unit_test(an_adversary_gets_n_log_n_too),
        cmocka_unit_test(a_false_order_loses_no_element),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
