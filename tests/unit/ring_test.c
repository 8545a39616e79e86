/* The core's ring and histogram, on the host, with ticks made by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <glib.h>

#define printf print_to_console
#include "pcsampler.c" /* NOLINT(bugprone-suspicious-include): for StackLayout */
#undef printf

static GString *console;
static uint64_t idt[256];
static unsigned char last_written;
static uint16_t latched; /* the count that the next tick finds */

int print_to_console(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_string_append_vprintf(console, format, arguments);
    va_end(arguments);
    return 0;
}

void outpt(int port, unsigned char value)
{
    (void)port;
    last_written = value;
}

/* IRQ0 is masked, and the timer is a one-shot that has fired. */
unsigned char inpt(int port)
{
    unsigned char byte = (unsigned char)latched;

    if (port != TIMER_COUNT)
        return IRQ0_BIT;
    if (last_written == LATCH_STATUS)
        return ONE_SHOT | STATUS_FIRED;
    latched >>= 8;
    return byte;
}

void cli(void)
{
}

unsigned get_eflags(void)
{
    return 0;
}

void set_eflags(unsigned eflags)
{
    (void)eflags;
}

void locate_idt(unsigned *limit, char **base)
{
    *limit = sizeof idt - 1;
    *base = (char *)idt;
}

void set_intr_gate(int vector, void (*handler)(void))
{
    (void)vector, (void)handler;
}

void pcsamp_irq0(void)
{
}

static void tick_at(unsigned pc, unsigned delay)
{
    StackLayout frame = {.pc = pc, .cs = 0x10};

    latched = (uint16_t)-delay;
    assert_null(pcsamp_tick(&frame));
}

static int compare_addresses(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

/* The lines that the last RING_SIZE of those PCs should give. */
static char *expected_pairs(const unsigned *pcs, unsigned count)
{
    unsigned kept = MIN(count, RING_SIZE);
    g_autofree unsigned *sorted = g_memdup2(pcs + count - kept, (kept + 1) * sizeof *pcs);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "# taken: %u\n# kept: %u\n# overwritten: %u\n", count, kept,
                    count - kept);
    qsort(sorted, kept, sizeof *sorted, compare_addresses);
    for (unsigned i = 0, run = 1; i < kept; i++, run++) {
        if (i + 1 == kept || sorted[i + 1] != sorted[i]) {
            g_string_append_printf(text, "0x%08x %u\n", sorted[i], run);
            run = 0;
        }
    }
    return g_string_free(text, FALSE);
}

static void cut_off_tail(void)
{
    const char *tail = strstr(console->str, "# clock:");

    assert_true(g_regex_match_simple("^# clock: pit\n# late: \\d+ of \\d+\n# build: .*\n# end\n$",
                                     tail, 0, 0));
    g_string_truncate(console, tail - console->str);
}

static void check_histogram(const unsigned *pcs, unsigned count)
{
    g_autofree char *expected = expected_pairs(pcs, count);
    struct pcsamp_ring before = pcsamp_ring;

    g_string_truncate(console, 0);
    PCsamp_histogram();
    cut_off_tail();
    assert_string_equal(strstr(console->str, "# taken"), expected);
    assert_memory_equal(&before, &pcsamp_ring, sizeof before);
}

static void prints_exactly_the_latest_samples_in_address_order(void **state)
{
    static const unsigned counts[] = {0, 1, 63, 64, 65, 9999, 10000, 10001, 20000, 25317};
    /* One address, a few, all different, and the two ends of memory. */
    static const unsigned masks[] = {0, 0x1f, 0xffffffff, 0x80000001};
    static unsigned pcs[25318];
    GRand *random = g_rand_new_with_seed(1);

    (void)state;
    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
        for (size_t m = 0; m < G_N_ELEMENTS(masks); m++) {
            PCsamp_reset();
            for (unsigned i = 0; i < counts[c]; i++)
                tick_at(pcs[i] = i % 7 ? g_rand_int(random) & masks[m] : ~masks[m] | masks[m] << 1,
                        0);
            check_histogram(pcs, counts[c]);
            check_histogram(pcs, counts[c]);
        }
    }
    g_rand_free(random);
}

static void prints_nothing_but_totals_before_the_first_on(void **state)
{
    (void)state;
    PCsamp_histogram();
    cut_off_tail();
    assert_string_equal(console->str, "# pcsampler histogram\n# rate: 5499 Hz\n# taken: 0\n"
                                      "# kept: 0\n# overwritten: 0\n");
}

static void draws_periods_evenly_around_the_mean(void **state)
{
    enum {
        DRAWS = 1000000
    };
    unsigned shortest = ~0U, longest = 0;
    double sum = 0;

    (void)state;
    for (int i = 0; i < DRAWS; i++) {
        unsigned period = pcsamp_next_period();

        shortest = MIN(shortest, period), longest = MAX(longest, period);
        sum += period;
    }
    assert_int_equal(shortest, 109);
    assert_int_equal(longest, 325);
    assert_float_equal(sum / DRAWS, 217, 0.25);
}

/* Of 1000 ticks that have these delays in turn, on a machine that is new to the sampler. */
static unsigned late_ticks_among(const unsigned *delays, unsigned count)
{
    memset(prompt_ticks, 0, sizeof prompt_ticks);
    PCsamp_reset();
    for (unsigned i = 0; i < 1000; i++)
        tick_at(0x10, delays[i % count]);
    return pcsamp_ring.late_ticks;
}

#define LATE_TICKS_AMONG(...)                                                                      \
    late_ticks_among((unsigned[]){__VA_ARGS__}, G_N_ELEMENTS(((unsigned[]){__VA_ARGS__})))

static void a_short_delay_is_late_only_on_an_exact_machine(void **state)
{
    (void)state;
    assert_int_equal(LATE_TICKS_AMONG(0, 0, 0, 0, 0, 0, 0, 0, 1, 3), 100);
    assert_int_equal(LATE_TICKS_AMONG(1, 0, 1, 2, 1, 3, 1, 2, 1, 4), 0); /* as Bochs 3.0 has them */
    assert_int_equal(LATE_TICKS_AMONG(6, 5, 6, 4, 6, 5, 6, 7, 6, 6), 0); /* and a slow Bochs 2.7 */
    assert_int_equal(LATE_TICKS_AMONG(1, 0, 1, 2, 1, 3, 1, 2, 8, 9), 100);
}

static void a_late_tick_stands_for_every_period_of_its_delay(void **state)
{
    unsigned late, all;

    (void)state;
    PCsamp_reset();
    tick_at(0x10, 0);
    tick_at(0x20, PROMPT);
    tick_at(0x30, SHORT + 1);
    tick_at(0x40, 300 * 217);
    tick_at(0x40, 0);
    g_string_truncate(console, 0);
    PCsamp_histogram();
    /* NOLINTNEXTLINE(cert-err34-c) */
    assert_int_equal(sscanf(strstr(console->str, "# late at"),
                            "# late at 0x00000030: 1 # late at 0x00000040: %u "
                            "0x00000010 1 0x00000020 1 0x00000030 1 0x00000040 %u",
                            &late, &all),
                     2);
    assert_in_range(late, 285, 315);
    assert_int_equal(all, late + 1);
    assert_non_null(strstr(console->str, "# late: 2 of 5\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prints_nothing_but_totals_before_the_first_on),
        cmocka_unit_test(prints_exactly_the_latest_samples_in_address_order),
        cmocka_unit_test(a_short_delay_is_late_only_on_an_exact_machine),
        cmocka_unit_test(a_late_tick_stands_for_every_period_of_its_delay),
        cmocka_unit_test(draws_periods_evenly_around_the_mean)};

    console = g_string_new(NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
