#include "capture/histogram.h"

#define HEADING "# pcsampler histogram"

enum {
    ADDRESS_DIGITS = 8,
    COUNT_DIGITS_MAX = 12,
    WARNINGS_MAX = 16
};

static guint hash_letters(const char *start, const char *end)
{
    guint hash = 0;

    for (; start < end; start++)
        if (g_ascii_isalpha(*start))
            hash = hash * 31 + (guchar)*start;
    return hash;
}

static bool is_timestamp(const char *start, const char *end)
{
    static GRegex *pattern;

    if (!pattern)
        pattern = g_regex_new("^([^a-z]*|\\s*[[(<].*[])>]\\W*|.*\\d:\\d\\d:\\d\\d[^a-z]*(z|[ap]m)?"
                              "\\W*)$",
                              G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return end - start < PCSAMP_LINE_MAX &&
           g_regex_match_full(pattern, start, end - start, 0, 0, NULL, NULL);
}

/* Whether a terminal or a logger, and not the program, put this before a pair. */
static bool is_prefix(const HistogramReader *reader, const char *start, const char *end)
{
    if (start == end)
        return true;
    if (*start == '#' || g_ascii_isalnum(end[-1]))
        return false;
    return is_timestamp(start, end) ||
           (reader->open && hash_letters(start, end) == reader->prefix_letters);
}

static void begin(HistogramReader *reader, guint64 line_number, bool is_bare)
{
    reader->open = capture_new(line_number);
    reader->open->is_histogram = true;
    reader->open->is_bare = is_bare;
    reader->last_address = -1;
    reader->prefix_letters = 0;
    g_ptr_array_add(reader->captures, reader->open);
}

static bool parse_pair(const char *text, bool is_bare, guint32 *address, guint64 *count)
{
    const char *digits = text + strlen("0x");
    gsize digit_count = strspn(digits, "0123456789abcdefABCDEF");
    gsize gap = strspn(digits + digit_count, is_bare ? " \t:,;" : " \t");
    const char *number = digits + digit_count + gap;
    gsize number_length = strspn(number, "0123456789");

    if (digit_count < (is_bare ? 1 : ADDRESS_DIGITS) || digit_count > ADDRESS_DIGITS || !gap ||
        number_length == 0 || number_length > COUNT_DIGITS_MAX || number[number_length])
        return false;
    *address = (guint32)g_ascii_strtoull(digits, NULL, 16);
    *count = g_ascii_strtoull(number, NULL, 10);
    return true;
}

static void read_pair(HistogramReader *reader, const char *text, guint64 line_number)
{
    bool is_bare = !reader->open || reader->open->is_bare;
    CaptureSample sample = {0};
    guint64 count;

    if (!parse_pair(text, is_bare, &sample.pc, &count)) {
        if (reader->open)
            reader->open->lines_damaged++;
        return;
    }
    if (!reader->open)
        begin(reader, line_number, true);
    /* Ours has each address once, so this is a line that the log repeats. */
    if (count == 0 || (!is_bare && sample.pc == reader->last_address))
        return;
    reader->last_address = sample.pc;
    reader->open->cpus[0].received += count;
    if (reader->listener->sample)
        reader->listener->sample(reader->listener->context, reader->open, &sample, count);
}

static bool parse_figure(const char *text, const char *name, guint32 *figure)
{
    if (!g_str_has_prefix(text, name))
        return false;

    char *end;
    guint64 value = g_ascii_strtoull(text + strlen(name), &end, 10);
    if (end == text + strlen(name) || value > G_MAXUINT32 || (*end && *end != ' '))
        return false;
    *figure = (guint32)value;
    return true;
}

static void read_comment(HistogramReader *reader, const char *text)
{
    Capture *capture = reader->open;
    CaptureCpu *cpu = &capture->cpus[0];
    guint32 figure;

    if (parse_figure(text, "# rate: ", &figure) && figure <= G_MAXUINT32 / 1000) {
        capture->run.millihertz = figure * 1000;
        capture->has_run = true;
    } else if (parse_figure(text, "# taken: ", &cpu->account.taken)) {
        cpu->has_account = true;
    } else if (parse_figure(text, "# warning: PCsamp_on failed with error -", &figure)) {
        capture->run.error = figure;
    } else if (g_str_equal(text, "# warning: the program took the clock away")) {
        capture->run.flags |= PCSAMP_RUN_CLOCK_TAKEN;
    } else if (g_str_has_prefix(text, "# warning: ") && capture->warnings->len < WARNINGS_MAX) {
        g_ptr_array_add(capture->warnings,
                        g_strndup(text + strlen("# warning: "), PCSAMP_PACKET_MAX));
    } else if (g_str_equal(text, "# end")) {
        capture->ended = true;
        reader->open = NULL;
    } else {
        parse_figure(text, "# overwritten: ", &cpu->account.overwritten);
    }
}

void histogram_read_line(HistogramReader *reader, const char *line, guint64 line_number)
{
    const char *heading = g_str_has_suffix(line, HEADING) ? strrchr(line, '#') : NULL;
    const char *pair = strcasestr(line, "0x");
    const char *comment = strstr(line, "# ");

    if (heading) {
        begin(reader, line_number, false);
        reader->prefix_letters = hash_letters(line, heading);
    } else if (pair && (!comment || pair < comment)) {
        if (is_prefix(reader, line, pair))
            read_pair(reader, pair, line_number);
    } else if (comment) {
        /* The heading may have been lost. */
        if (!reader->open && g_str_has_prefix(comment, "# rate: ") &&
            g_str_has_suffix(comment, " Hz"))
            begin(reader, line_number, false);
        if (reader->open)
            read_comment(reader, comment);
    }
}
