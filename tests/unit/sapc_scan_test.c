/* The SAPC library's scanf engine and strtol against the host's. */
#include "tests/sapc/property.h"

TWIN(sscanf);
TWIN(strtol);
TWIN(strtoul);
TWIN(atoi);

enum {
    FIELDS = 4,
    LONGEST_INPUT = 15 /* so that no number overflows, where the standard says nothing */
};

typedef struct {
    _Alignas(long long) char field[FIELDS][LONGEST_INPUT + 1];
} Targets;

static char *random_format(void)
{
    GString *format = g_string_new(NULL);

    for (int field = 0; field < FIELDS; field++) {
        g_string_append(format, ONE_OF("", "", "", "", " ", ",", "%%", "%*d", "%*s", "%*c"));
        g_string_append(format, ONE_OF("%d", "%i", "%u", "%o", "%x", "%hd", "%hhx", "%ld", "%lli",
                                       "%2d", "%3x", "%1i", "%s", "%2s", "%c", "%n", "%[a-f]",
                                       "%[^ ,]", "%3[]0-9]", "%[-+1]", "%[^]a-]"));
    }
    return g_string_free(format, FALSE);
}

static void sscanf_is_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < 5 * ROUNDS; round++) {
        g_autofree char *format = random_format();
        g_autofree char *text = random_text("00112789afx-+   \n,%]\xe9", LONGEST_INPUT);
        Targets ours, theirs;

        memset(&ours, '?', sizeof ours);
        theirs = ours;

        int our_count =
            sapc_sscanf(text, format, ours.field[0], ours.field[1], ours.field[2], ours.field[3]);
        int their_count = sscanf(text, format, theirs.field[0], theirs.field[1], theirs.field[2],
                                 theirs.field[3]);

        if (our_count != their_count || memcmp(&ours, &theirs, sizeof ours) != 0)
            fail_msg("'%s' on '%s' gave %d, not %d, or other values", format, text, our_count,
                     their_count);
    }
}

static void a_capital_letter_means_long(void **state)
{
    const char *format = "%D %O %X";
    long values[3] = {-1, -1, -1};

    (void)state;
    assert_int_equal(sapc_sscanf("10 10 10", format, &values[0], &values[1], &values[2]), 3);
    assert_memory_equal(values, ((long[]){10, 8, 16}), sizeof values);
}

static void strtol_is_as_on_the_host(void **state)
{
    static const int bases[] = {0, 0, 2, 8, 10, 10, 16, 36};

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *digits = random_text(below(2) ? "0123456789" : "0011779afxXzZ -", 22);
        g_autofree char *text = g_strconcat(
            ONE_OF("", " \t"), ONE_OF("", "-", "+"),
            ONE_OF("", "", "0x", "0", "9223372036854775807", "9223372036854775808"), digits, NULL);
        int base = bases[below(G_N_ELEMENTS(bases))];
        char *our_end, *their_end;

        assert_int_equal(sapc_strtol(text, &our_end, base), strtol(text, &their_end, base));
        assert_ptr_equal(our_end, their_end);
        assert_int_equal(sapc_strtoul(text, NULL, base), strtoul(text, NULL, base));
        if (strlen(text) < 10)
            assert_int_equal(sapc_atoi(text), atoi(text));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sscanf_is_as_on_the_host),
        cmocka_unit_test(a_capital_letter_means_long),
        cmocka_unit_test(strtol_is_as_on_the_host),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
