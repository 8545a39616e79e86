/* The SAPC library's string and character functions against the host's. */
#include "tests/sapc/property.h"

#include <ctype.h>

#define ALPHABET "aab,\xe9"

#define ASSERT_SAME(name, ...)                                                                     \
    do {                                                                                           \
        TWIN(name);                                                                                \
        assert_int_equal((uintptr_t)sapc_##name(__VA_ARGS__), (uintptr_t)name(__VA_ARGS__));       \
    } while (0)

#define ASSERT_SAME_SIGN(name, ...)                                                                \
    do {                                                                                           \
        TWIN(name);                                                                                \
        assert_int_equal(sign_of(sapc_##name(__VA_ARGS__)), sign_of((name)(__VA_ARGS__)));         \
    } while (0)

/* Each side works on its own copy of `start`, which the arguments know as `buffer`. */
#define ASSERT_SAME_WRITES(name, start, ...)                                                       \
    do {                                                                                           \
        TWIN(name);                                                                                \
        char ours[64] = "", theirs[64] = "", *buffer = ours;                                       \
        strcpy(ours, strcpy(theirs, start));                                                       \
        ptrdiff_t returned = (char *)sapc_##name(__VA_ARGS__) - buffer;                            \
        buffer = theirs;                                                                           \
        assert_int_equal(returned, (char *)name(__VA_ARGS__) - buffer);                            \
        assert_memory_equal(ours, theirs, sizeof ours);                                            \
    } while (0)

static void searches_and_comparisons_are_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(ALPHABET, 12), *other = random_text(ALPHABET, 4);
        size_t limit = (size_t)below(15), both = MIN(strlen(text), strlen(other)) + 1;
        int ch = ALPHABET[below(sizeof ALPHABET)] + 256 * below(2);

        ASSERT_SAME(strlen, text);
        ASSERT_SAME(strnlen, text, limit);
        ASSERT_SAME(strchr, text, ch);
        ASSERT_SAME(strrchr, text, ch);
        ASSERT_SAME(memchr, text, ch, MIN(limit, strlen(text) + 1));
        ASSERT_SAME(strstr, text, other);
        ASSERT_SAME(strspn, text, other);
        ASSERT_SAME(strcspn, text, other);
        ASSERT_SAME(strpbrk, text, other);
        ASSERT_SAME_SIGN(strcmp, text, other);
        ASSERT_SAME_SIGN(strncmp, text, other, limit);
        ASSERT_SAME_SIGN(memcmp, text, other, MIN(limit, both));
    }
}

static void copies_are_as_on_the_host(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *start = random_text("0123456789", 30), *text = random_text(ALPHABET, 20);
        size_t size = (size_t)below(24);
        int to = below(8), from = below(8), byte = below(1024) - 512;

        ASSERT_SAME_WRITES(strcpy, start, buffer + to, text);
        ASSERT_SAME_WRITES(strncpy, start, buffer + to, text, size);
        ASSERT_SAME_WRITES(strcat, start, buffer, text);
        ASSERT_SAME_WRITES(strncat, start, buffer, text, size);
        ASSERT_SAME_WRITES(memcpy, start, buffer + to, text, MIN(size, strlen(text)));
        ASSERT_SAME_WRITES(memmove, start, buffer + to, buffer + from, size);
        ASSERT_SAME_WRITES(memset, start, buffer + to, byte, size);
    }
}

static void strtok_is_as_on_the_host(void **state)
{
    TWIN(strtok);

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *ours = random_text(ALPHABET, 12), *theirs = g_strdup(ours);

        for (int call = 0; call < 8; call++) {
            const char *separators = ONE_OF(",", ",b", "");
            const char *word = sapc_strtok(call ? NULL : ours, separators);

            assert_int_equal(g_strcmp0(word, strtok(call ? NULL : theirs, separators)), 0);
        }
    }
}

#define ASSERT_SAME_CLASS(name)                                                                    \
    do {                                                                                           \
        TWIN(name);                                                                                \
        assert_int_equal(!sapc_##name(ch), !name(ch));                                             \
    } while (0)

static void every_character_is_classed_as_on_the_host(void **state)
{
    extern const unsigned char sapc__ctype_[];

    (void)state;
    for (int ch = EOF; ch < 256; ch++) {
        ASSERT_SAME_CLASS(isalnum);
        ASSERT_SAME_CLASS(isalpha);
        ASSERT_SAME_CLASS(isascii);
        ASSERT_SAME_CLASS(isblank);
        ASSERT_SAME_CLASS(iscntrl);
        ASSERT_SAME_CLASS(isdigit);
        ASSERT_SAME_CLASS(isgraph);
        ASSERT_SAME_CLASS(islower);
        ASSERT_SAME_CLASS(isprint);
        ASSERT_SAME_CLASS(ispunct);
        ASSERT_SAME_CLASS(isspace);
        ASSERT_SAME_CLASS(isupper);
        ASSERT_SAME_CLASS(isxdigit);
        ASSERT_SAME(toascii, ch);
        ASSERT_SAME(tolower, ch);
        ASSERT_SAME(toupper, ch);

        /* The BSD table's bits, from the lowest. */
        int classes[] = {isupper(ch),
                         islower(ch),
                         isdigit(ch),
                         isspace(ch),
                         ispunct(ch),
                         iscntrl(ch),
                         isxdigit(ch) && isalpha(ch),
                         ch == ' '};

        for (int bit = 0; bit < 8; bit++)
            assert_int_equal(sapc__ctype_[1 + ch] >> bit & 1, classes[bit] != 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_and_comparisons_are_as_on_the_host),
        cmocka_unit_test(copies_are_as_on_the_host),
        cmocka_unit_test(strtok_is_as_on_the_host),
        cmocka_unit_test(every_character_is_classed_as_on_the_host),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
