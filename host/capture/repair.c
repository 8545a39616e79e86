#include "capture/repair.h"

#include "capture/log_text.h"

enum {
    MARKER_SPACE = sizeof PCSAMP_MARKER - 2,
    ESCAPED_LINE_MAX = 6 * PCSAMP_LINE_MAX,
    PREFIX_MAX = 256,
    TAIL_WITH_MARKER = 16, /* the start of one, and a line end shown as text */
    ENOUGH_EVIDENCE = 3    /* lines */
};

/* Where our text starts in the later pieces of a wrapped line. */
typedef enum {
    AT_START,     /* the line was stamped first, or not at all */
    AT_LAST_WORD, /* each piece has a prefix that ends with a space */
    AFTER_PREFIX, /* or with the same sign as the first piece's */
    START_COUNT
} Start;

struct Repair {
    /* The pieces so far, without spaces: for each Start, as they came, and without line ends that
     * are shown as text, since ^M and \r can be digits too. */
    GString *guesses[START_COUNT][2];
    GString *prefix, *trial;
    bool is_open, has_marker;

    gsize width, last_width; /* of the log's line that this one began in, and the last given up */
    guint64 given_up, cut, noisy;
    bool has_seen_backslash;
};

Repair *repair_new(void)
{
    Repair *repair = g_new0(Repair, 1);

    for (int i = 0; i < 2 * START_COUNT; i++)
        repair->guesses[i / 2][i % 2] = g_string_new(NULL);
    repair->prefix = g_string_new(NULL);
    repair->trial = g_string_new(NULL);
    return repair;
}

void repair_free(Repair *repair)
{
    for (int i = 0; i < 2 * START_COUNT; i++)
        g_string_free(repair->guesses[i / 2][i % 2], TRUE);
    g_string_free(repair->prefix, TRUE);
    g_string_free(repair->trial, TRUE);
    g_free(repair);
}

static bool passes(GString *trial, CaptureLine *line)
{
    return capture_find_marker(trial->str) == trial->str &&
           capture_line_parse(trial->str, trial->len, line);
}

static bool is_good(Repair *repair, const GString *guess, CaptureLine *line)
{
    static const char *const escapes[][2] = {
        {"\\u003c", "<"}, {"\\u003e", ">"}, {"\\\\", "\\"}, {"&lt;", "<"}, {"&gt;", ">"}};
    GString *trial = g_string_assign(repair->trial, guess->str);
    guint changes = 0;

    if (trial->len <= MARKER_SPACE)
        return false;
    if (passes(g_string_insert_c(trial, MARKER_SPACE, ' '), line))
        return true;
    for (gsize i = 0; i < G_N_ELEMENTS(escapes); i++)
        changes += g_string_replace(trial, escapes[i][0], escapes[i][1], 0);
    return changes && passes(trial, line);
}

/* Adds the piece to both guesses of a Start. */
static bool try_piece(Repair *repair, Start start, const char *text, gsize length,
                      CaptureLine *line)
{
    GString **guesses = repair->guesses[start];

    length = MIN(length, ESCAPED_LINE_MAX);
    if (guesses[0]->len >= ESCAPED_LINE_MAX)
        return false;

    const gsize lengths[] = {length, log_length_without_line_end(text, length)};
    for (gsize way = 0; way < G_N_ELEMENTS(lengths); way++)
        for (gsize i = 0; i < lengths[way]; i++)
            if (!g_ascii_isspace(text[i]))
                g_string_append_c(guesses[way], text[i]);
    return is_good(repair, guesses[0], line) ||
           (guesses[1]->len < guesses[0]->len && is_good(repair, guesses[1], line));
}

static void note_loss(Repair *repair)
{
    if (repair->is_open && repair->has_marker) {
        repair->given_up++;
        repair->cut += repair->width == repair->last_width;
        repair->noisy += !g_str_is_ascii(repair->guesses[AT_START][0]->str);
        repair->last_width = repair->width;
    }
    repair->is_open = false;
}

void repair_give_up(Repair *repair, const CaptureLine *good)
{
    note_loss(repair);
    repair->has_seen_backslash =
        repair->has_seen_backslash ||
        memchr(good->body.next, '\\', (gsize)(good->body.end - good->body.next));
}

bool repair_begin(Repair *repair, const char *text, const char *marker, CaptureLine *line)
{
    gsize length = strnlen(marker, ESCAPED_LINE_MAX);

    note_loss(repair);
    repair->has_marker = capture_find_marker(marker) == marker;
    repair->has_seen_backslash |= memchr(marker, '\\', length) != NULL;
    /* Lines that are as long as they can be have one width without being cut. */
    repair->width = length < PCSAMP_LINE_MAX - PCSAMP_CHECK_DIGITS ? (gsize)(marker - text) + length
                                                                   : repair->last_width + 1;
    g_string_truncate(repair->prefix, 0);
    g_string_append_len(repair->prefix, text, MIN(marker - text, PREFIX_MAX));
    repair->is_open = true;
    for (Start start = 0; start < START_COUNT && repair->is_open; start++) {
        g_string_truncate(repair->guesses[start][0], 0);
        g_string_truncate(repair->guesses[start][1], 0);
        repair->is_open = !try_piece(repair, start, marker, length, line);
    }
    return !repair->is_open;
}

void repair_begin_in_marker(Repair *repair, const char *text, gsize length)
{
    gsize tail = MIN(length, TAIL_WITH_MARKER);

    if (!memchr(text + length - tail, '#', tail))
        return;

    const char *end = text + log_length_without_line_end(text, length);
    const char *start = memrchr(text, '#', (gsize)(end - text));

    if (start && end - start <= MARKER_SPACE &&
        strncmp(start, PCSAMP_MARKER, MIN((gsize)(end - start), MARKER_SPACE - 1)) == 0)
        repair_begin(repair, text, start, &(CaptureLine){0});
}

static gsize last_word_start(const char *text, gsize length)
{
    while (length > 0 && !g_ascii_isspace(text[length - 1]))
        length--;
    return length;
}

/* A prefix may change its width, but not how often it has its last sign. */
static gsize prefix_length(const GString *prefix, const char *text, gsize length)
{
    if (prefix->len == 0 || g_ascii_isalnum(prefix->str[prefix->len - 1]))
        return MIN(prefix->len, length);

    char sign = prefix->str[prefix->len - 1];
    gsize skipped = 0;
    for (const char *next = prefix->str; (next = strchr(next, sign)); next++)
        while (skipped < length && text[skipped++] != sign)
            continue;
    return skipped;
}

bool repair_continue(Repair *repair, const char *text, gsize length, CaptureLine *line)
{
    if (!repair->is_open || length == 0)
        return false;

    const gsize starts[] = {0, last_word_start(text, length),
                            prefix_length(repair->prefix, text, length)};
    for (Start start = 0; start < START_COUNT && repair->is_open; start++)
        repair->is_open =
            !try_piece(repair, start, text + starts[start], length - starts[start], line);
    return !repair->is_open;
}

char *repair_likely_cause(Repair *repair)
{
    note_loss(repair);
    if (repair->given_up < ENOUGH_EVIDENCE)
        return NULL;
    if (2 * repair->noisy > repair->given_up)
        return g_strdup("they hold bytes that are not text; check the serial line's settings");
    if (2 * repair->cut > repair->given_up)
        return g_strdup_printf("they stop at column %zu; save the log with its long lines whole",
                               repair->last_width);
    if (!repair->has_seen_backslash)
        return g_strdup("something has taken out their backslashes, as the shell's `read` does "
                        "without -r");
    return NULL;
}
