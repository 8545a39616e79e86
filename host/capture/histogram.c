/* A histogram has no checksums, so it is gathered to its end and then judged as a whole. A pair is
 * the histogram's if it has the stamp of one of the # lines, or if the total needs every pair. */
#include "capture/histogram.h"

#include "capture/histogram_line.h"
#include "capture/run_names.h"
#include "support/order.h"

#define COUNT "%" G_GUINT64_FORMAT

enum {
    WARNINGS_MAX = 16
};

typedef struct {
    guint32 address;
    guint stamp;
    guint64 count;
} Pair;

struct HistogramReader {
    GPtrArray *captures;
    const CaptureListener *listener;
    HistogramPieces pieces;
    Capture *histogram;                   /* NULL until something has come */
    HistogramLine lines[HISTOGRAM_KINDS]; /* the latest # line of each kind, without its text */
    HistogramLineKind last;               /* of those */
    GTree *pairs;         /* its keys are Pair; a line that the log repeats is there once */
    GTree *earlier_pairs; /* of the last histogram that came to its end */
    Pair last_pair;
    GHashTable *late; /* by address */
};

Capture *histogram_new(guint64 line_number)
{
    Capture *histogram = capture_new(PCSAMP_VERSION_SAMPLER, line_number);

    histogram->is_histogram = true;
    return histogram;
}

void histogram_count(Capture *histogram, const CaptureListener *listener, guint32 address,
                     guint32 flags, guint64 count)
{
    CaptureSample sample = {.pc = address, .fields[PCSAMP_FIELD_FLAGS] = flags};

    histogram->cpus[0].received += count;
    if (count && listener->sample)
        listener->sample(listener->context, histogram, &sample, count);
}

static int compare_pairs(gconstpointer left, gconstpointer right, void *data G_GNUC_UNUSED)
{
    const Pair *a = left, *b = right;

    return a->address != b->address ? compare_numbers(a->address, b->address)
                                    : compare_numbers(a->stamp, b->stamp);
}

static GTree *pairs_new(void)
{
    return g_tree_new_full(compare_pairs, NULL, g_free, NULL);
}

HistogramReader *histogram_reader_new(GPtrArray *captures, const CaptureListener *listener)
{
    HistogramReader reader = {captures, listener, .pairs = pairs_new(),
                              .earlier_pairs = pairs_new(), .late = g_hash_table_new(NULL, NULL)};

    return g_memdup2(&reader, sizeof reader);
}

void histogram_reader_free(HistogramReader *reader)
{
    g_clear_pointer(&reader->histogram, capture_free);
    g_tree_unref(reader->pairs);
    g_tree_unref(reader->earlier_pairs);
    g_hash_table_unref(reader->late);
    g_free(reader);
}

static bool has(const HistogramReader *reader, HistogramLineKind kind)
{
    return reader->lines[kind].kind == kind;
}

static guint32 figure(const HistogramReader *reader, HistogramLineKind kind)
{
    return (guint32)MIN(reader->lines[kind].numbers[0], G_MAXUINT32);
}

static bool has_our_stamp(const HistogramReader *reader, const Pair *pair)
{
    for (HistogramLineKind kind = HISTOGRAM_HEADING; kind < HISTOGRAM_KINDS; kind++)
        if (has(reader, kind) && reader->lines[kind].stamp == pair->stamp)
            return true;
    return false;
}

static guint64 sum_of_pairs(const HistogramReader *reader, bool by_stamp)
{
    guint64 sum = 0;

    for (GTreeNode *node = g_tree_node_first(reader->pairs); node; node = g_tree_node_next(node)) {
        const Pair *pair = g_tree_node_key(node);

        sum += !by_stamp || has_our_stamp(reader, pair) ? pair->count : 0;
    }
    return sum;
}

/* Any two of the totals give the third. Returns how many samples were kept. */
static guint32 take_totals(HistogramReader *reader)
{
    CaptureCpu *cpu = &reader->histogram->cpus[0];
    guint32 taken = figure(reader, HISTOGRAM_TAKEN), kept = figure(reader, HISTOGRAM_KEPT);
    guint32 overwritten = figure(reader, HISTOGRAM_OVERWRITTEN);

    if (!has(reader, HISTOGRAM_KEPT))
        kept = taken - (overwritten <= taken ? overwritten : 0);
    if (!has(reader, HISTOGRAM_OVERWRITTEN))
        overwritten = taken - MIN(kept, taken);
    cpu->has_account = has(reader, HISTOGRAM_TAKEN) || has(reader, HISTOGRAM_KEPT);
    cpu->account.overwritten = overwritten;
    cpu->account.taken = cpu->has_account ? kept + overwritten : 0;
    return kept;
}

static void warn_of_missing(const HistogramReader *reader, guint64 kept, guint32 lowest,
                            guint32 highest)
{
    const Capture *histogram = reader->histogram;
    const CaptureCpu *cpu = &histogram->cpus[0];

    if (histogram->lacks_head)
        warnings_add(histogram->warnings, "histogram-head",
                     "the histogram's head is missing, and with it its totals and any samples "
                     "below 0x%08x, so every share here may be too high; if it scrolled away, "
                     "have the terminal log to a file",
                     lowest);
    if (!histogram->ended && cpu->has_account && cpu->received == kept)
        warnings_add(histogram->warnings, "incomplete",
                     "the histogram is incomplete: it was cut off after its last count");
    else if (!histogram->ended)
        warnings_add(histogram->warnings, "incomplete",
                     "the histogram is incomplete: it was cut off before its end, so any samples "
                     "above 0x%08x are missing",
                     highest);
    if (cpu->has_account && cpu->received < kept)
        warnings_add(histogram->warnings, "damaged-lines",
                     "the histogram's counts add up to " COUNT ", but " COUNT " samples were kept: "
                     "the lines of the other " COUNT " are damaged or missing",
                     cpu->received, kept, kept - cpu->received);
    if (cpu->has_account && cpu->received > kept)
        warnings_add(histogram->warnings, "histogram-totals",
                     "the histogram's counts add up to more than were kept (" COUNT ", not " COUNT
                     "), so a line of it is damaged, or is the program's own",
                     cpu->received, kept);
    if (has(reader, HISTOGRAM_TAKEN) && figure(reader, HISTOGRAM_TAKEN) != cpu->account.taken)
        warnings_add(histogram->warnings, "histogram-totals",
                     "the histogram's totals disagree, so one of their lines is damaged");
}

static void take_pairs(HistogramReader *reader)
{
    Capture *histogram = reader->histogram;
    guint32 kept = take_totals(reader), lowest = G_MAXUINT32, highest = 0;
    bool by_stamp = sum_of_pairs(reader, false) != kept;

    for (GTreeNode *node = g_tree_node_first(reader->pairs); node; node = g_tree_node_next(node)) {
        const Pair *pair = g_tree_node_key(node);
        gpointer stated = g_hash_table_lookup(reader->late, GUINT_TO_POINTER(pair->address));
        guint64 late = MIN(GPOINTER_TO_SIZE(stated), pair->count);

        if (by_stamp && !has_our_stamp(reader, pair))
            continue;
        histogram_count(histogram, reader->listener, pair->address, PCSAMP_SAMPLE_LATE, late);
        histogram_count(histogram, reader->listener, pair->address, 0, pair->count - late);
        lowest = MIN(lowest, pair->address);
        highest = pair->address;
    }
    if (histogram->cpus[0].received == kept)
        histogram->lines_damaged = 0; /* they were the program's own */
    warn_of_missing(reader, kept, lowest, highest);
}

/* As when a terminal has drawn the end of a histogram again. */
static bool repeats_earlier_pairs(const HistogramReader *reader)
{
    for (GTreeNode *node = g_tree_node_first(reader->pairs); node; node = g_tree_node_next(node)) {
        const Pair *pair = g_tree_node_key(node);
        GTreeNode *earlier = g_tree_lookup_node(reader->earlier_pairs, pair);

        if (!earlier || ((const Pair *)g_tree_node_key(earlier))->count != pair->count)
            return false;
    }
    return true;
}

void histogram_reader_finish(HistogramReader *reader)
{
    bool has_head = has(reader, HISTOGRAM_HEADING) || has(reader, HISTOGRAM_RATE) ||
                    has(reader, HISTOGRAM_OVERWRITTEN);

    if (has(reader, HISTOGRAM_HEADING) ||
        ((has_head || reader->last > HISTOGRAM_PAIR) && sum_of_pairs(reader, true) &&
         !repeats_earlier_pairs(reader))) {
        reader->histogram->lacks_head = !has_head;
        take_pairs(reader);
        if (reader->histogram->ended) {
            g_tree_unref(reader->earlier_pairs);
            reader->earlier_pairs = reader->pairs;
            reader->pairs = pairs_new();
        }
        g_ptr_array_add(reader->captures, g_steal_pointer(&reader->histogram));
    }
    g_clear_pointer(&reader->histogram, capture_free);
    memset(reader->lines, 0, sizeof reader->lines);
    reader->last = HISTOGRAM_OTHER;
    g_tree_remove_all(reader->pairs);
    g_hash_table_remove_all(reader->late);
}

/* Of the last name that the text begins with, or 0. */
static guint32 place_among(const char *const *names, guint32 count, const char *text)
{
    while (--count > 0 && !g_str_has_prefix(text, names[count]))
        continue;
    return count;
}

static void read_warning(Capture *histogram, const char *text)
{
    static const char *const losses[] = {PCSAMP_LOSS_TEXTS};
    static const char failure[] = "PCsamp_on failed with error -";

    if (g_str_has_prefix(text, failure))
        histogram->run.error = (guint32)g_ascii_strtoull(text + strlen(failure), NULL, 10);
    else if ((histogram->run.loss = place_among(losses, G_N_ELEMENTS(losses), text)) != 0)
        histogram->run.flags |= PCSAMP_RUN_CLOCK_TAKEN;
    else if (histogram->warnings->len < WARNINGS_MAX)
        warnings_add(histogram->warnings, "from-target", "%s", text);
}

static void read_pair(HistogramReader *reader, const HistogramLine *line)
{
    Pair pair = {(guint32)line->numbers[0], line->stamp, line->numbers[1]};

    /* With no head, a histogram begins where the addresses last fell. */
    if (!reader->last && pair.stamp == reader->last_pair.stamp &&
        pair.address < reader->last_pair.address)
        g_tree_remove_all(reader->pairs);
    reader->last_pair = pair;
    g_tree_replace(reader->pairs, g_memdup2(&pair, sizeof pair), NULL);
}

static void read_comment(HistogramReader *reader, const HistogramLine *line)
{
    Capture *histogram = reader->histogram;
    const guint64 *numbers = line->numbers;

    reader->last = line->kind;
    reader->lines[line->kind] = *line;
    if (line->kind == HISTOGRAM_RATE) {
        histogram->has_run = numbers[0] <= G_MAXUINT32 / 1000;
        histogram->run.millihertz = histogram->has_run ? (guint32)numbers[0] * 1000 : 0;
    } else if (line->kind == HISTOGRAM_LATE_AT) {
        g_hash_table_insert(reader->late, GSIZE_TO_POINTER(numbers[0]),
                            GSIZE_TO_POINTER(numbers[1]));
    } else if (line->kind == HISTOGRAM_CLOCK) {
        histogram->run.clock =
            place_among(clock_names, g_strv_length((char **)clock_names), line->text);
    } else if (line->kind == HISTOGRAM_LATE) {
        histogram->run.late = (guint32)numbers[0];
        histogram->run.timed = (guint32)numbers[1];
    } else if (line->kind == HISTOGRAM_BUILD) {
        histogram->build_symbols = (CaptureBuildSymbols){numbers[0], numbers[1]};
    } else if (line->kind == HISTOGRAM_END) {
        histogram->ended = true;
        histogram_reader_finish(reader);
    }
}

bool histogram_reader_read_line(HistogramReader *reader, const char *text, guint64 line_number)
{
    HistogramLine line = histogram_line_find(&reader->pieces, text);
    g_autofree char *words = line.text;
    bool is_head = line.kind && line.kind <= HISTOGRAM_OVERWRITTEN;

    if (is_head && (!reader->last || line.kind < reader->last))
        histogram_reader_finish(reader);
    if (line.kind && !reader->histogram)
        reader->histogram = histogram_new(line_number);
    if (line.kind == HISTOGRAM_PAIR)
        read_pair(reader, &line);
    else if (line.kind == HISTOGRAM_WARNING)
        read_warning(reader->histogram, words);
    else if (line.kind)
        read_comment(reader, &line);
    else if (has(reader, HISTOGRAM_KEPT) && strstr(text, "0x"))
        reader->histogram->lines_damaged++;
    return has(reader, HISTOGRAM_HEADING);
}
