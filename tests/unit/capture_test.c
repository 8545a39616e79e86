/* Seeded properties of the capture reader, against the target's writer and the host's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "capture/reader.h"
#include "capture/writer.h"
#include "format/sample_packets.h"

enum {
    ROUNDS = 300,
    SAMPLES_MAX = 200
};

static guint32 below(GRand *random, guint32 limit)
{
    return g_rand_int(random) % limit;
}

static guint32 address_after(GRand *random, guint32 previous)
{
    static const guint32 edges[] = {0, 0x7fffffff, 0x80000000, 0xffffffff};
    guint32 choice = below(random, 8);

    if (choice == 0)
        return edges[below(random, G_N_ELEMENTS(edges))];
    return choice == 1 ? g_rand_int(random) : previous + below(random, 200) - 100;
}

static GArray *random_samples(GRand *random)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(CaptureSample));
    CaptureSample sample = {.cpu = below(random, PCSAMP_CPU_MAX),
                            .index = below(random, 2) ? 0 : G_MAXUINT32 - 50};
    guint32 deepest = (const guint32[]){0, 8, PCSAMP_DEPTH_MAX}[below(random, 3)];

    for (guint32 left = 1 + below(random, SAMPLES_MAX); left > 0; left--, sample.index++) {
        guint32 field = below(random, 4 * PCSAMP_FIELD_COUNT);
        guint32 kept = below(random, sample.depth + 1);

        if (field < PCSAMP_FIELD_COUNT)
            sample.fields[field] =
                field < PCSAMP_FIELD_EPOCH ? below(random, 32) : g_rand_int(random);
        sample.pc = address_after(random, sample.pc);
        sample.depth = below(random, deepest + 1);
        for (guint32 i = kept; i < sample.depth; i++)
            sample.callers[i] = address_after(random, sample.pc);
        g_array_append_val(samples, sample);
    }
    return samples;
}

static struct pcsamp_record *record_of(const CaptureSample *sample)
{
    struct pcsamp_record *record = g_malloc(sizeof *record + (2 + sample->depth) * sizeof(guint32));
    const guint32 *fields = sample->fields;

    *record = (struct pcsamp_record){sample->index,
                                     sample->pc,
                                     fields[PCSAMP_FIELD_TASK],
                                     fields[PCSAMP_FIELD_MARK],
                                     fields[PCSAMP_FIELD_FLAGS] | PCSAMP_RECORD_HAS_CODE,
                                     sample->depth};
    record->rest[0] = fields[PCSAMP_FIELD_EPOCH];
    record->rest[1] = fields[PCSAMP_FIELD_WINDOWS];
    for (guint32 i = 0; i < sample->depth; i++)
        record->rest[2 + i] = sample->callers[sample->depth - 1 - i];
    return record;
}

static void send_packet(struct pcsamp_encoder *encoder, GString *log)
{
    char line[PCSAMP_LINE_BYTES];

    for (unsigned length; (length = pcsamp_packet_next_line(encoder, line));)
        g_string_append_len(log, line, length);
}

static GString *written_by_target(const GArray *samples)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(g_free);
    const guint32 ending = PCSAMP_END_COMPLETE;
    GString *log = g_string_new(NULL);
    struct pcsamp_encoder encoder;
    struct pcsamp_samples packet;

    for (guint i = 0; i < samples->len; i++)
        g_ptr_array_add(records, record_of(&g_array_index(samples, CaptureSample, i)));
    pcsamp_encoder_start(&encoder, PCSAMP_VERSION_SAMPLER, samples->len);
    for (guint i = 0; i < samples->len; send_packet(&encoder, log)) {
        const CaptureSample *first = &g_array_index(samples, CaptureSample, i);
        pcsamp_samples_begin(&packet, &encoder, first->cpu, first->index);
        while (i < samples->len && pcsamp_samples_add(&packet, records->pdata[i]))
            i++;
    }
    pcsamp_packet_words(&encoder, PCSAMP_PACKET_END, &ending, 1);
    send_packet(&encoder, log);
    return log;
}

static GString *written_by_host(const GArray *samples)
{
    g_autofree char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    CaptureWriter *writer = capture_writer_new(stream, samples->len);

    for (guint i = 0; i < samples->len; i++)
        capture_write_sample(writer, &g_array_index(samples, CaptureSample, i));
    capture_write_end(writer);
    capture_writer_close(writer);
    fclose(stream);
    return g_string_new(text);
}

typedef struct {
    const GArray *sent;
    guint received;
} Check;

static void check_sample(void *context, G_GNUC_UNUSED Capture *capture, const CaptureSample *sample,
                         guint64 count)
{
    Check *check = context;
    guint32 place = sample->index - g_array_index(check->sent, CaptureSample, 0).index;

    assert_int_equal(count, 1);
    assert_in_range(place, check->received, check->sent->len - 1);
    assert_memory_equal(sample, &g_array_index(check->sent, CaptureSample, place),
                        offsetof(CaptureSample, callers) + sample->depth * sizeof(guint32));
    check->received++;
}

/* Every sample that comes back must be one that was sent. Returns whether the reader saw nothing
 * amiss, and then all must have come back. */
static bool read_back(GRand *random, const GString *log, const GArray *sent)
{
    Check check = {sent, 0};
    g_autoptr(CaptureReader) reader =
        capture_reader_new((CaptureListener){.sample = check_sample, .context = &check});

    for (gsize done = 0, size; done < log->len; done += size) {
        size = 1 + below(random, MIN(log->len - done, 400));
        assert_true(capture_reader_feed(reader, log->str + done, size, NULL));
    }
    assert_true(capture_reader_finish(reader, NULL));

    const GPtrArray *captures = capture_reader_captures(reader);
    const Capture *capture = captures->len == 1 ? captures->pdata[0] : NULL;
    bool is_whole = capture && capture->ended && !capture->lines_damaged && !capture->lines_missed;
    if (is_whole)
        assert_int_equal(check.received, sent->len);
    return is_whole;
}

static void what_is_written_comes_back_equal(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) samples = random_samples(random);
        g_autoptr(GString) log = round % 2 ? written_by_host(samples) : written_by_target(samples);

        for (const char *line = log->str; *line; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\r\n"), 1, PCSAMP_LINE_MAX);
        assert_true(read_back(random, log, samples));
    }
}

static void damage(GRand *random, GString *log)
{
    guint32 at = below(random, log->len);
    guint32 longest = below(random, 2) ? 3 : 600;
    guint32 length = 1 + below(random, MIN(log->len - at, longest));

    switch (below(random, 4)) {
    case 0:
        log->str[at] ^= (char)(1 << below(random, 8));
        break;
    case 1:
        g_string_erase(log, at, length);
        break;
    case 2:
        while (length--)
            g_string_insert_c(log, at, (char)g_rand_int(random));
        break;
    default:
        memset(log->str + at, (int)below(random, 256), length);
    }
}

static void damage_is_detected_or_harmless(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int detected = 0;

    for (int round = 0; round < 3 * ROUNDS; round++) {
        g_autoptr(GArray) samples = random_samples(random);
        g_autoptr(GString) log = written_by_target(samples);

        for (guint32 left = 1 + below(random, 3); left > 0 && log->len > 0; left--)
            damage(random, log);
        detected += !read_back(random, log, samples);
    }
    assert_true(detected > 2 * ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_comes_back_equal),
        cmocka_unit_test(damage_is_detected_or_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
