/* Any packets of version 2, in lines that pass their checks. A line of input is a packet. Page 1
 * comes first, with a block and a context, since no mutation would get that far. */
#include "format/outside.h"
#include "format/encoder.h"
#include "report_log.h"

static struct pcsamp_encoder encoder;

static void append_lines(GString *log)
{
    char line[PCSAMP_LINE_BYTES];

    for (unsigned length; (length = pcsamp_packet_next_line(&encoder, line));)
        g_string_append_len(log, line, length);
}

static void append_words(GString *log, pcsamp_word kind, const pcsamp_word *words, size_t size)
{
    pcsamp_packet_words(&encoder, kind, words, (pcsamp_word)(size / sizeof *words));
    append_lines(log);
}

static void append_opening(GString *log)
{
    static pcsamp_word page[4 + PCSAMP_PAGE_PART_SIZE] = {1, 0, 0, PCSAMP_PAGE_PART_SIZE};
    static const pcsamp_word block[] = {1, 1, 6, 0, 32, 3, 2, 2, 2, 0}, context[] = {1, 0, 1, 2, 0};

    for (page[2] = 0; page[2] < PCSAMP_PAGE_PARTS; page[2]++)
        append_words(log, PCSAMP_PACKET_PAGE, page, sizeof page);
    append_words(log, PCSAMP_PACKET_BLOCK, block, sizeof block);
    append_words(log, PCSAMP_PACKET_CONTEXT, context, sizeof context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) log = g_string_new(NULL);

    pcsamp_encoder_start(&encoder, PCSAMP_VERSION_OUTSIDE, 0);
    append_opening(log);
    for (const char *line = (const char *)data, *last = line + size, *end;
         (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1) {
        size_t length = MIN((size_t)(end - line), PCSAMP_PACKET_MAX);

        pcsamp_packet_finish(&encoder, mempcpy(encoder.text, line, length));
        append_lines(log);
    }
    report_log(log->str, log->len);
    return 0;
}
