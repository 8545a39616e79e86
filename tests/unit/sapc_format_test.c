/* The SAPC library's printf engine, and its other conversions of doubles, against the host's. */
#include "tests/sapc/property.h"

#include <math.h>

TWIN(snprintf);
TWIN(ecvt);
TWIN(fcvt);
TWIN(modf);

#define ASSERT_SAME_OUTPUT(format, ...)                                                            \
    do {                                                                                           \
        char ours[512] = "untouched", theirs[512] = "untouched";                                   \
        size_t room = below(8) ? sizeof ours : (size_t)below(12);                                  \
        int our_count = sapc_snprintf(ours, room, format, __VA_ARGS__);                            \
        int their_count = snprintf(theirs, room, format, __VA_ARGS__);                             \
        if (our_count != their_count || memcmp(ours, theirs, sizeof ours) != 0)                    \
            fail_msg("%s gave %d '%s', not %d '%s'", format, our_count, ours, their_count,         \
                     theirs);                                                                      \
    } while (0)

static char *random_format(const char *flags, const char *conversion)
{
    g_autofree char *chosen = random_text(flags, 3);

    return g_strconcat("<%", chosen, ONE_OF("", "", "1", "7", "25", "90"),
                       ONE_OF("", "", ".", ".0", ".1", ".3", ".17", ".85"), conversion, ">%%",
                       NULL);
}

static void integers_are_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        const char *size = ONE_OF("", "", "h", "hh", "l", "ll", "z", "j", "t");
        g_autofree char *conversion = g_strconcat(size, ONE_OF("d", "i", "u", "o", "x", "X"), NULL);
        g_autofree char *format = random_format("-+ #0", conversion);
        uint64_t value = below(20) ? random_integer() : 0;

        if (*size == '\0' || *size == 'h')
            ASSERT_SAME_OUTPUT(format, (int)value);
        else
            ASSERT_SAME_OUTPUT(format, value);
    }
}

static void doubles_are_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        const char *conversion = ONE_OF("f", "lf", "F", "e", "E", "g", "G");
        /* With %#g, glibc drops the zeros of a value that rounds up to a power of ten. */
        g_autofree char *format =
            random_format(strchr("gG", *conversion) ? "-+ 0" : "-+ #0", conversion);
        double value = random_double();

        ASSERT_SAME_OUTPUT(format, value);
    }
}

static void text_and_starred_fields_are_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text("ab %\xe9", 30);
        g_autofree char *format = random_format("-", "s");
        const char *starred = ONE_OF("%*.*s|%5c", "%-*.*s|%-5c");
        int width = below(41) - 20, precision = below(41) - 20;

        ASSERT_SAME_OUTPUT(format, text);
        ASSERT_SAME_OUTPUT(starred, width, precision, text, round % 256);
    }
}

static void assert_formats(const char *expected, const char *format, ...)
{
    extern int sapc__sapc_format_to_memory(char *, size_t, const char *, va_list);
    char text[100];
    va_list arguments;

    va_start(arguments, format);
    assert_int_equal(sapc__sapc_format_to_memory(text, sizeof text, format, arguments),
                     strlen(expected));
    va_end(arguments);
    assert_string_equal(text, expected);
}

static void the_cases_with_no_twin_are_as_documented(void **state)
{
    (void)state;
    assert_formats("101 00000101 0b11 0", "%b %08b %#b %b", 5, 5, 3, 0);
    assert_formats("-70000", "%D", -70000);
    assert_formats("(null) 0x0 0x100100", "%s %p %p", NULL, NULL, (void *)0x100100);
    assert_formats("%y %-5n 7 %", "%y %-5n %d %", 7);
    assert_formats("2.5", "%.*g", 1000000000, 2.5);
    assert_formats("1.00000e+06 2.50000 1.5", "%#g %#g %.1Lf", 999999.5, 2.5, 1.5L);
}

static void ecvt_fcvt_and_modf_are_right(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        double value = random_double(), our_whole, their_whole;
        int count = 1 + below(17), point, negative;

        if (isnan(value))
            continue;

        double ours[] = {sapc_modf(value, &our_whole), our_whole};
        double theirs[] = {modf(value, &their_whole), their_whole};

        assert_memory_equal(ours, theirs, sizeof ours);
        if (isinf(value))
            continue;

        /* glibc's own ecvt scales by inexact powers of ten, so its printf is the judge. */
        const char *digits = sapc_ecvt(value, count, &point, &negative);
        g_autofree char *spelt =
            g_strdup_printf("%s%c.%se%+03d", negative ? "-" : "", digits[0], digits + 1, point - 1);
        g_autofree char *expected = g_strdup_printf("%#.*e", count - 1, value);

        assert_string_equal(spelt, expected);
    }

    int point, negative;

    assert_string_equal(sapc_fcvt(-99.996, 2, &point, &negative), "10000");
    assert_true(point == 3 && negative);
    assert_string_equal(sapc_fcvt(0.0123, 3, &point, &negative), "12");
    assert_true(point == -1 && !negative);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_as_on_the_host),
        cmocka_unit_test(doubles_are_as_on_the_host),
        cmocka_unit_test(text_and_starred_fields_are_as_on_the_host),
        cmocka_unit_test(the_cases_with_no_twin_are_as_documented),
        cmocka_unit_test(ecvt_fcvt_and_modf_are_right),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
