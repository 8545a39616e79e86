#include "capture/reader.h"

#include "capture/console.h"
#include "capture/histogram.h"
#include "capture/line.h"
#include "support/messages.h"

enum {
    CAPTURES_MAX = 20000,
    RECENT_LINES = 64 /* how far back a line can be repeated, or out of its place */
};

struct CaptureReader {
    CaptureListener listener;
    Console *console;
    HistogramReader histograms;
    GPtrArray *captures;
    guint64 bytes_read;
    const char *why_none;

    Capture *open;
    guint32 version, tag, next_sequence;
    guint32 recent_checks[RECENT_LINES]; /* by sequence number; 0 for a line that did not come */
    guint64 bad_lines;                   /* counted as damage since the last good one */
    GString *packet;                     /* the pieces so far */
    GString *fragment;                   /* a bad line, which a terminal may have wrapped */
};

static void begin_capture(CaptureReader *reader, const CaptureLine *line, guint64 line_number)
{
    /* Bad lines just before a capture that lacks its start were that start. */
    if (reader->open)
        reader->open->lines_damaged -= MIN(reader->bad_lines, line->sequence);
    reader->open = capture_new(line_number);
    reader->open->lines_missed = line->sequence;
    if (line->version == PCSAMP_VERSION_OUTSIDE)
        reader->open->outside = capture_outside_new();
    reader->version = line->version;
    reader->tag = line->tag;
    reader->next_sequence = line->sequence;
    reader->bad_lines = 0;
    memset(reader->recent_checks, 0, sizeof reader->recent_checks);
    g_string_truncate(reader->packet, 0);
    g_ptr_array_add(reader->captures, reader->open);
}

/* Whether the open capture has this line already, or has counted it as lost. */
static bool is_stale(const CaptureReader *reader, const CaptureLine *line)
{
    guint32 age = reader->next_sequence - line->sequence;
    guint32 seen = reader->recent_checks[line->sequence % RECENT_LINES];

    if (!reader->open || line->tag != reader->tag || age == 0 || age > RECENT_LINES)
        return false;
    if (age == 1)
        return seen == line->check;
    /* A run that is repeated gives the very same lines again, from the first. */
    return line->sequence != 0 && !reader->open->ended && (seen == line->check || seen == 0);
}

static void add_piece(CaptureReader *reader, const CaptureLine *line)
{
    GString *pieces = reader->packet;
    Packet packet = line->body;

    if (!(line->piece & PCSAMP_PIECE_CONTINUED))
        g_string_truncate(pieces, 0);
    else if (pieces->len == 0)
        return; /* its start was lost */

    if (line->piece) {
        g_string_append_len(pieces, packet.next, packet.end - packet.next);
        packet = (Packet){.next = pieces->str, .end = pieces->str + pieces->len};
    }
    bool fits = pieces->len <= PCSAMP_PACKET_MAX;
    if (fits && line->piece & PCSAMP_PIECE_MORE) {
        reader->open->ended = false;
        return;
    }
    if (!fits || !capture_add_packet(reader->open, packet, &reader->listener))
        reader->open->lines_damaged++;
    g_string_truncate(pieces, 0);
}

static void add_line(CaptureReader *reader, const CaptureLine *line, guint64 line_number)
{
    if (is_stale(reader, line))
        return;
    if (!reader->open || line->version != reader->version || line->tag != reader->tag ||
        line->sequence < reader->next_sequence)
        begin_capture(reader, line, line_number);

    /* The sequence numbers tell what was lost better than the bad lines did. */
    guint32 lost = line->sequence - reader->next_sequence;
    reader->open->lines_damaged += lost - reader->bad_lines;
    reader->bad_lines = 0;
    for (guint32 i = 0; i < MIN(lost, RECENT_LINES); i++)
        reader->recent_checks[(reader->next_sequence + i) % RECENT_LINES] = 0;
    if (lost)
        g_string_truncate(reader->packet, 0);

    reader->recent_checks[line->sequence % RECENT_LINES] = line->check;
    reader->next_sequence = line->sequence + 1;
    add_piece(reader, line);
}

static void read_marked_text(CaptureReader *reader, const char *text, const char *end,
                             guint64 line_number)
{
    for (gsize length; text; text = capture_find_marker(text + MAX(length, 1))) {
        CaptureLine line;

        g_string_truncate(reader->fragment, 0);
        length = capture_line_parse(text, (gsize)(end - text), &line);
        if (length) {
            add_line(reader, &line, line_number);
            continue;
        }
        reader->why_none = "every line of its capture is damaged; check the serial line's settings";
        g_string_append_len(reader->fragment, text, MIN(end - text, PCSAMP_LINE_MAX));
        if (reader->open && !reader->open->ended) {
            reader->open->lines_damaged++;
            reader->bad_lines++;
        }
    }
}

static bool completes_fragment(CaptureReader *reader, const char *text, gsize length,
                               guint64 line_number)
{
    GString *fragment = reader->fragment;
    CaptureLine line;

    if (fragment->len == 0 || fragment->len >= PCSAMP_LINE_MAX)
        return false;
    g_string_append_len(fragment, text, (gssize)MIN(length, PCSAMP_LINE_MAX));
    if (!capture_line_parse(fragment->str, fragment->len, &line))
        return false;
    add_line(reader, &line, line_number);
    g_string_truncate(fragment, 0);
    return true;
}

static void read_line(void *context, const char *text, gsize length, guint64 line_number)
{
    CaptureReader *reader = context;
    const char *marker = capture_find_marker(text);

    if (reader->captures->len > CAPTURES_MAX)
        return;
    if (marker) {
        read_marked_text(reader, marker, text + length, line_number);
    } else if (!completes_fragment(reader, text, length, line_number)) {
        const char *other = strstr(text, "#pcs");
        if (other && other[4] > '0' + PCSAMP_VERSION_OUTSIDE && other[4] <= '9')
            reader->why_none = "its capture is of a newer format version; use a newer pcsamp";
        histogram_read_line(&reader->histograms, text, line_number);
    }
}

CaptureReader *capture_reader_new(CaptureListener listener)
{
    CaptureReader *reader = g_new0(CaptureReader, 1);

    reader->listener = listener;
    reader->console = console_new(read_line, reader);
    reader->captures = g_ptr_array_new_with_free_func((GDestroyNotify)capture_free);
    reader->histograms.captures = reader->captures;
    reader->histograms.listener = &reader->listener;
    reader->packet = g_string_new(NULL);
    reader->fragment = g_string_new(NULL);
    return reader;
}

void capture_reader_free(CaptureReader *reader)
{
    console_free(reader->console);
    g_ptr_array_unref(reader->captures);
    g_string_free(reader->packet, TRUE);
    g_string_free(reader->fragment, TRUE);
    g_free(reader);
}

static bool check_is_text(const void *bytes, gsize size, GError **error)
{
    static const struct {
        const char *magic, *what;
    } kinds[] = {
        {"\177ELF", "a program, not a capture; give the program first and the capture second"},
        {"\a\001d", "a program, not a capture; give the program first and the capture second"},
        {"\037\213\b", "compressed; pipe it through zcat, and give - as the capture"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        gsize length = strlen(kinds[i].magic);
        if (size >= length && memcmp(bytes, kinds[i].magic, length) == 0) {
            g_set_error(error, PCSAMP_ERROR, 0, "it is %s", kinds[i].what);
            return false;
        }
    }
    return true;
}

static bool check_capture_count(const CaptureReader *reader, GError **error)
{
    if (reader->captures->len <= CAPTURES_MAX)
        return true;
    g_set_error(error, PCSAMP_ERROR, 0, "it holds too many captures: the limit is %d; split it",
                CAPTURES_MAX);
    return false;
}

bool capture_reader_feed(CaptureReader *reader, const void *bytes, gsize size, GError **error)
{
    if (reader->bytes_read == 0 && !check_is_text(bytes, size, error))
        return false;
    reader->bytes_read += size;
    return console_feed(reader->console, bytes, size, error) && check_capture_count(reader, error);
}

bool capture_reader_finish(CaptureReader *reader, GError **error)
{
    console_finish(reader->console);
    return check_capture_count(reader, error);
}

const GPtrArray *capture_reader_captures(const CaptureReader *reader)
{
    return reader->captures;
}

const char *capture_reader_why_none(const CaptureReader *reader)
{
    if (reader->bytes_read == 0)
        return "it is empty";
    if (reader->why_none)
        return reader->why_none;
    return "it holds no capture and no histogram; call PCsamp_dump or PCsamp_histogram in the "
           "program, or use `pcsamp record`";
}
