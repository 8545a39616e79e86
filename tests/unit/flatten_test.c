/* Flattening, against results of OProfile's converter for a run from time 100 to time 200. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "codemap/flatten.h"

typedef struct {
    const char *name;
    guint32 start, end;
    guint64 from, until;
} Load;

/* The loads end with one that has no name. */
static void expect(GArray *(*flatten)(GArray *), const Load *loads, const char *expected)
{
    g_autoptr(GPtrArray) methods = g_ptr_array_new_with_free_func((GDestroyNotify)method_free);
    g_autoptr(GArray) lifetimes = g_array_new(FALSE, FALSE, sizeof(Lifetime));
    g_autoptr(GString) text = g_string_new(NULL);

    for (const Load *load = loads; load->name; load++) {
        Method *method = method_new(methods->len + 1, load->start, load->end - load->start);
        method->name = load->name;
        g_ptr_array_add(methods, method);
        g_array_append_val(lifetimes, ((Lifetime){method, load->from, load->until}));
    }
    g_autoptr(GArray) symbols = flatten(lifetimes);
    for (guint i = 0; i < symbols->len; i++) {
        const FlatSymbol *symbol = &g_array_index(symbols, FlatSymbol, i);
        g_string_append_printf(text, "%s%s %x-%x", i ? ", " : "", symbol->name, symbol->start,
                               symbol->start + symbol->size);
    }
    assert_string_equal(text->str, expected);
}

static const Load nested[] = {
    {"A", 0x1000, 0x1100, 100, 110}, {"B", 0x1040, 0x1080, 110, 200}, {0}};
static const Load chained[] = {{"A", 0x1000, 0x1100, 100, 190},
                               {"B", 0x1080, 0x1200, 190, 194},
                               {"C", 0x1180, 0x1280, 194, 200},
                               {0}};

static void the_longest_lived_keeps_its_range(G_GNUC_UNUSED void **state)
{
    expect(flatten_by_lifetime, nested, "A#0 1000-1040, B%90 1040-1080, A#1 1080-1100");
    expect(flatten_by_lifetime,
           (Load[]){{"A", 0x1000, 0x1100, 100, 170}, {"B", 0x1040, 0x1080, 170, 200}, {0}},
           "A%70 1000-1100");
    expect(flatten_by_lifetime, chained, "A%95 1000-1100, B#1#0 1100-1180, C%60 1180-1280");
}

static void a_part_that_is_left_can_win_in_turn(G_GNUC_UNUSED void **state)
{
    expect(
        flatten_by_lifetime,
        (Load[]){
            {"A", 0x10, 0x20, 0, 70}, {"B", 0x10, 0x40, 70, 90}, {"C", 0x30, 0x50, 90, 100}, {0}},
        "A%77 10-20, B#1%66 20-40, C#1 40-50");
}

static void touching_is_no_overlap_at_either_end_of_memory(G_GNUC_UNUSED void **state)
{
    const Load loads[] = {{"low", 0, 8, 5, 5}, {"next", 8, 16, 0, 9}, {"top", -16U, 0, 0, 9}, {0}};

    expect(flatten_by_lifetime, loads, "low 0-8, next 8-10, top fffffff0-0");
    expect(flatten_by_joining, loads, "low 0-8, next 8-10, top fffffff0-0");
}

static void equal_names_are_made_unique(G_GNUC_UNUSED void **state)
{
    expect(
        flatten_by_lifetime,
        (Load[]){{"f", 0, 1, 0, 1}, {"f~1", 1, 2, 0, 1}, {"f", 2, 3, 0, 1}, {"f", 3, 4, 0, 1}, {0}},
        "f 0-1, f~1 1-2, f~1~1 2-3, f~2 3-4");
}

static void joining_names_each_stretch_by_all_that_were_there(G_GNUC_UNUSED void **state)
{
    expect(flatten_by_joining, nested, "A 1000-1040, A+B 1040-1080, A~1 1080-1100");
    expect(flatten_by_joining, chained,
           "A 1000-1080, A+B 1080-1100, B 1100-1180, B+C 1180-1200, C 1200-1280");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_lived_keeps_its_range),
        cmocka_unit_test(a_part_that_is_left_can_win_in_turn),
        cmocka_unit_test(touching_is_no_overlap_at_either_end_of_memory),
        cmocka_unit_test(equal_names_are_made_unique),
        cmocka_unit_test(joining_names_each_stretch_by_all_that_were_there),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
