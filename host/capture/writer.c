#include "capture/writer.h"

#include <zlib.h>

enum {
    /* The marker, the tag, the sequence number, the piece and the check, at their longest. */
    FRAMING_MAX = sizeof PCSAMP_MARKER - 1 + 2 + PCSAMP_NUMBER_MAX + 1 + PCSAMP_CHECK_DIGITS,
    BODY_MAX = PCSAMP_LINE_MAX - FRAMING_MAX
};

struct CaptureWriter {
    FILE *stream;
    guint32 tag, sequence;
    GString *samples;       /* the samples packet being filled */
    CaptureSample previous; /* in that packet */
};

static void append_number(GString *packet, guint32 number)
{
    char digits[PCSAMP_NUMBER_MAX];

    g_string_append_len(packet, digits, pcsamp_encode(digits, number) - digits);
}

static void write_lines(CaptureWriter *writer, const char *text, gsize length)
{
    for (gsize done = 0; done < length; done += BODY_MAX) {
        char line[PCSAMP_LINE_MAX + 1];
        gsize part = MIN(length - done, BODY_MAX);
        char *end = stpcpy(line, PCSAMP_MARKER);

        end = pcsamp_encode(end, writer->tag);
        end = pcsamp_encode(end, writer->sequence++);
        end = pcsamp_encode(end, (done ? PCSAMP_PIECE_CONTINUED : 0U) |
                                     (done + part < length ? PCSAMP_PIECE_MORE : 0U));
        end = mempcpy(end, text + done, part);
        end = pcsamp_encode_check(end, (guint32)crc32(0, (Bytef *)line, (uInt)(end - line)));
        *end++ = '\n';
        fwrite(line, 1, (gsize)(end - line), writer->stream);
    }
}

static void flush_samples(CaptureWriter *writer)
{
    write_lines(writer, writer->samples->str, writer->samples->len);
    g_string_truncate(writer->samples, 0);
}

CaptureWriter *capture_writer_new(FILE *stream, guint32 tag)
{
    CaptureWriter *writer = g_new0(CaptureWriter, 1);

    writer->stream = stream;
    writer->tag = tag % PCSAMP_TAG_LIMIT;
    writer->samples = g_string_new(NULL);
    return writer;
}

void capture_writer_close(CaptureWriter *writer)
{
    flush_samples(writer);
    g_string_free(writer->samples, TRUE);
    g_free(writer);
}

void capture_write_packet(CaptureWriter *writer, const char *text, gsize length)
{
    flush_samples(writer);
    write_lines(writer, text, length);
}

void capture_write_words(CaptureWriter *writer, guint32 kind, const void *words, gsize size)
{
    g_autoptr(GString) packet = g_string_new(NULL);

    append_number(packet, kind);
    for (gsize i = 0; i < size / sizeof(guint32); i++)
        append_number(packet, ((const guint32 *)words)[i]);
    capture_write_packet(writer, packet->str, packet->len);
}

void capture_write_label(CaptureWriter *writer, guint32 number, guint32 task_id, const char *name)
{
    guint32 length = (guint32)strnlen(name, PCSAMP_NAME_MAX);
    guint32 words[3 + PCSAMP_NAME_MAX] = {number, task_id, length};

    for (guint32 i = 0; i < length; i++)
        words[3 + i] = (guchar)name[i];
    capture_write_words(writer, PCSAMP_PACKET_LABEL, words, (3 + length) * sizeof *words);
}

void capture_write_end(CaptureWriter *writer)
{
    const guint32 ending = PCSAMP_END_COMPLETE;

    capture_write_words(writer, PCSAMP_PACKET_END, &ending, sizeof ending);
}

static void append_callers(GString *packet, const CaptureSample *previous,
                           const CaptureSample *sample)
{
    guint32 kept = 0;

    while (kept < MIN(previous->depth, sample->depth) &&
           previous->callers[kept] == sample->callers[kept])
        kept++;
    if (kept == previous->depth && kept == sample->depth)
        return;
    g_string_append_c(packet, PCSAMP_ITEM_CALLERS);
    append_number(packet, kept);
    append_number(packet, sample->depth - kept);
    for (guint32 i = kept; i < sample->depth; i++)
        append_number(packet, pcsamp_step(i ? sample->callers[i - 1] : 0, sample->callers[i]));
}

static void append_sample(CaptureWriter *writer, const CaptureSample *sample)
{
    GString *packet = writer->samples;

    if (packet->len == 0) {
        writer->previous = (CaptureSample){0};
        append_number(packet, PCSAMP_PACKET_SAMPLES);
        append_number(packet, sample->cpu);
        append_number(packet, sample->index);
    }
    for (guint32 field = 0; field < PCSAMP_FIELD_COUNT; field++) {
        if (sample->fields[field] != writer->previous.fields[field]) {
            g_string_append_c(packet, PCSAMP_ITEM_FIELD);
            append_number(packet, field);
            append_number(packet, sample->fields[field]);
        }
    }
    append_callers(packet, &writer->previous, sample);
    append_number(packet, pcsamp_step(writer->previous.pc, sample->pc));
}

void capture_write_sample(CaptureWriter *writer, const CaptureSample *sample)
{
    if (sample->cpu != writer->previous.cpu || sample->index != writer->previous.index + 1)
        flush_samples(writer);

    gsize before = writer->samples->len;
    append_sample(writer, sample);
    /* A packet keeps to one line where it can, so that a lost line costs only its own samples. */
    if (before > 0 && writer->samples->len > BODY_MAX) {
        g_string_truncate(writer->samples, before);
        flush_samples(writer);
        append_sample(writer, sample);
    }
    writer->previous = *sample;
}
