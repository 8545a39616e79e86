/* gmon.out, for gprof's flat profile. It holds addresses alone, two to a bin, and gprof names them
 * from one program's symbols. Samples that it would name wrongly are moved to where it names them
 * rightly, or not at all. There are no arcs, since gprof would show them as counts of calls. */
#include <inttypes.h>
#include <math.h>

#include "exports/export.h"
#include "support/messages.h"

enum {
    BIN_BYTES = 2,
    WIDEST_GAP = 4096,   /* bytes without a sample, within one record */
    LONGEST_NAME = 1000, /* that gprof reads from a list of symbols */
    TAG_HISTOGRAM = 0
};

/* A unit is its name in 15 bytes, and then its letter. */
static const char SECONDS[16] = {'s', 'e', 'c', 'o', 'n', 'd', 's', [15] = 's'};
static const char SAMPLES[16] = {'s', 'a', 'm', 'p', 'l', 'e', 's', [15] = '#'};

/* The highest whose end still fits a word. */
#define LAST_BIN 0xfffffffcU

typedef struct {
    guint32 address;
    guint64 count;
} Hit;

typedef struct {
    guint32 start, end;
} Span;

static gboolean in_seconds;
static char *symbols_path;

static const GOptionEntry options[] = {
    {"gmon-seconds", 0, 0, G_OPTION_ARG_NONE, &in_seconds, "gmon: give seconds, not samples", NULL},
    {"gmon-symbols", 0, 0, G_OPTION_ARG_FILENAME, &symbols_path,
     "gmon: write every function's name to FILE, for gprof -SFILE", "FILE"},
    G_OPTION_ENTRY_NULL};

/* gprof drops local symbols such as f.part.0, f.isra.0 and f.cold. */
static bool gprof_keeps(const Symbol *symbol)
{
    return symbol->is_global || !strpbrk(symbol->name, ".$") ||
           g_regex_match_simple("^[^.$]+(\\.((clone|constprop)\\.)?[0-9]+)*$", symbol->name, 0, 0);
}

/* For gprof each symbol reaches to the next. The last gets either nothing or all above it. */
static Span named_by_gprof(const Program *program)
{
    Span span = {G_MAXUINT32, 0};

    for (guint i = 0; i < program->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(program->symbols, Symbol, i);
        if (symbol->is_code && gprof_keeps(symbol)) {
            span.start = MIN(span.start, symbol->address);
            span.end = MAX(span.end, symbol->address);
        }
    }
    return span;
}

static bool holds(Span span, guint32 address)
{
    return span.start <= address && address < span.end;
}

static guint32 address_for_gprof(const Module *module, Span named, const Location *location)
{
    const Section *section = location->code ? location->code->section : NULL;
    guint32 nowhere = named.start >= BIN_BYTES ? 0 : LAST_BIN;

    if (location->module != module || !section || section->is_overlay)
        return nowhere;

    guint32 address = location->file_address;
    const Symbol *symbol = section_symbol_at(section, address);
    if (symbol && !gprof_keeps(symbol)) {
        g_autofree char *original = g_strndup(symbol->name, strcspn(symbol->name, ".$"));
        symbol = program_symbol_named(module->program, original);
        return symbol && symbol->is_code && !symbol->is_ambiguous ? symbol->address : nowhere;
    }
    /* A function that starts at an odd address takes the last byte of the one before. */
    if (symbol && address % BIN_BYTES == 0 && address + 1 == symbol->address + symbol->size)
        address = MAX(address - 1, symbol->address);
    return MIN(address, LAST_BIN);
}

static void add_hit(GArray *hits, guint32 address, guint64 count)
{
    g_array_append_vals(hits, &(Hit){address - address % BIN_BYTES, count}, 1);
}

static void place_in_program(const Profile *profile, GArray *hits)
{
    const Module *module = profile->modules->pdata[0];
    Span named = named_by_gprof(module->program);
    guint64 unnamed = 0;

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        guint32 address = address_for_gprof(module, named, stack->locations[0]);
        add_hit(hits, address, stack->count);
        unnamed += holds(named, address) ? 0 : stack->count;
    }
    if (unnamed)
        warn("gprof may show no row for %" PRIu64 " of the %" PRIu64 " samples, which it cannot "
             "name from %s; --gmon-symbols names them all",
             unnamed, profile->samples, module->name);
}

/* Symbols of our own can lie anywhere, so each function simply gets one bin. */
static guint32 made_up_address(guint function_index)
{
    return (function_index + 1) * BIN_BYTES;
}

static void place_with_own_symbols(const Profile *profile, GArray *hits)
{
    g_autoptr(GString) symbols = g_string_new(NULL);
    g_autoptr(GError) error = NULL;

    for (guint i = 0; i < profile->functions->len; i++) {
        const Function *function = profile->functions->pdata[i];
        g_autofree char *word = g_strdelimit(g_strndup(function->name, LONGEST_NAME), " ", '_');
        g_string_append_printf(symbols, "%08x T %s\n", made_up_address(i), word);
        add_hit(hits, made_up_address(i), function->self);
    }
    g_string_append_printf(symbols, "%08x T etext\n", made_up_address(profile->functions->len));
    if (!g_file_set_contents(symbols_path, symbols->str, (gssize)symbols->len, &error))
        fail("cannot write %s: %s", symbols_path, error->message);
}

static void write_word(guint32 word, FILE *stream)
{
    word = GUINT32_TO_LE(word);
    fwrite(&word, sizeof word, 1, stream);
}

/* A bin holds 16 bits, but gprof adds up records of one range: so the record repeats until all
 * samples are in. A rate of 0 stands for plain counts. */
static void write_histogram(const Hit *hits, guint count, guint32 rate, FILE *stream)
{
    guint32 low = hits[0].address;
    guint32 bin_count = (hits[count - 1].address - low) / BIN_BYTES + 1;
    g_autofree guint64 *bins = g_new0(guint64, bin_count);

    for (guint i = 0; i < count; i++)
        bins[(hits[i].address - low) / BIN_BYTES] += hits[i].count;

    for (bool more = true; more;) {
        fputc(TAG_HISTOGRAM, stream);
        write_word(low, stream);
        write_word(low + bin_count * BIN_BYTES, stream);
        write_word(bin_count, stream);
        write_word(MAX(rate, 1), stream);
        fwrite(rate ? SECONDS : SAMPLES, sizeof SECONDS, 1, stream);
        more = false;
        for (guint32 i = 0; i < bin_count; i++) {
            guint16 part = (guint16)MIN(bins[i], G_MAXUINT16);
            fwrite(&(guint16){GUINT16_TO_LE(part)}, sizeof part, 1, stream);
            bins[i] -= part;
            more |= bins[i] > 0;
        }
    }
}

static int compare_hits(gconstpointer first, gconstpointer second)
{
    const Hit *a = first;
    const Hit *b = second;

    return (a->address > b->address) - (a->address < b->address);
}

static void write_gmon(const Profile *profile, FILE *stream)
{
    static const char header[20] = "gmon\1"; /* the version is 1 */
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(Hit));

    if (in_seconds && profile->period <= 0)
        fail("the capture does not give its rate, so seconds are unknown; drop --gmon-seconds");
    if (symbols_path)
        place_with_own_symbols(profile, array);
    else
        place_in_program(profile, array);
    if (!array->len)
        add_hit(array, 0, 0); /* gprof refuses a file with no histogram */
    g_array_sort(array, compare_hits);

    const Hit *hits = &g_array_index(array, Hit, 0);
    guint32 rate = in_seconds ? (guint32)lround(1 / profile->period) : 0;
    fwrite(header, sizeof header, 1, stream);
    for (guint first = 0, next = 1; first < array->len; first = next++) {
        while (next < array->len && hits[next].address - hits[next - 1].address <= WIDEST_GAP)
            next++;
        write_histogram(hits + first, next - first, rate, stream);
    }
}

REGISTER_EXPORT(.name = "gmon", .suffix = "gmon.out", .options = options, .binary = true,
                .write = write_gmon)
