/* A flame graph as a still picture with tooltips. It holds no script, so any page can show it. */
#include <inttypes.h>

#include "exports/export.h"
#include "exports/project_paths.h"
#include "profile/call_tree.h"
#include "profile/statistics.h"
#include "views/style.h"

/* In pixels. */
enum {
    WIDTH = 1200,
    MARGIN = 12,
    HEADING = 56,
    ROW = 19,
    TEXT_INSET = 4
};
#define CHARACTER_WIDTH 7.25
#define NARROWEST_BOX   0.1

typedef struct {
    const Function *function; /* NULL for the box of the whole profile */
    guint depth;
    guint64 offset, weight;
} Box;

static double pixels(const Profile *profile, guint64 weight)
{
    return share_of(weight, profile->weight) * (WIDTH - 2 * MARGIN);
}

/* Adds the node's box, and those that rest on it. */
static void lay_out(const Profile *profile, const CallNode *node, guint depth, guint64 offset,
                    GArray *boxes)
{
    g_autoptr(GPtrArray) children = call_node_children(node);
    Box box = {node->function, depth, offset, node->total};

    g_array_append_val(boxes, box);
    offset += node->self;
    for (guint i = 0; i < children->len; i++) {
        const CallNode *child = children->pdata[i];
        if (pixels(profile, child->total) >= NARROWEST_BOX)
            lay_out(profile, child, depth + 1, offset, boxes);
        offset += child->total;
    }
}

G_GNUC_PRINTF(2, 3) static void print_escaped(FILE *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);

    /* XML cannot hold U+FFFE or U+FFFF even escaped, so they become U+FFFD. */
    for (char *next = markup; (next = strstr(next, "\xef\xbf")); next += 2)
        if (next[2] == '\xbe' || next[2] == '\xbf')
            next[2] = '\xbd';
    fputs(markup, stream);
}

/* Cut before it is escaped, so that no entity or character is split. */
static char *fitted(const char *text, double width)
{
    glong room = (glong)((width - 2 * TEXT_INSET) / CHARACTER_WIDTH);

    if (g_utf8_strlen(text, -1) <= room)
        return g_strdup(text);
    if (room < 3)
        return g_strdup("");

    g_autofree char *start = g_utf8_substring(text, 0, room - 1);
    return g_strconcat(start, "…", NULL);
}

/* A name has the same colour in every graph: warm if compiled, green if generated, else grey. */
static guint32 colour_of(const Function *function)
{
    static const guint32 warm[] = {0xff8a5c, 0xff9d57, 0xffb04f, 0xffc247,
                                   0xf9d162, 0xf7a072, 0xf5b97f, 0xf98f73};
    static const guint32 green[] = {0x8fd18a, 0xa8d164, 0x74cfa8, 0xbddb7c};
    static const guint32 grey = 0xd8d3ca;

    if (function && function->kind == FUNCTION_COMPILED)
        return warm[g_str_hash(function->name) % G_N_ELEMENTS(warm)];
    if (function && function->kind == FUNCTION_GENERATED)
        return green[g_str_hash(function->name) % G_N_ELEMENTS(green)];
    return grey;
}

/* For the caller to free. */
static char *amount_text(const Event *event, guint64 weight)
{
    return event->is_in_nanoseconds ? format_seconds((double)weight * event->seconds)
                                    : g_strdup_printf("%" PRIu64, weight);
}

static void draw_box(const Profile *profile, const Box *box, guint top, FILE *stream)
{
    const char *name = box->function ? box->function->name : "all";
    double left = MARGIN + pixels(profile, box->offset);
    double width = pixels(profile, box->weight);
    g_autofree char *label = fitted(name, width);
    g_autofree char *amount = amount_text(profile->event, box->weight);

    print_escaped(stream, "<g><title>%s (%s %s, %.2f%%)</title>", name, amount,
                  profile->event->name, 100 * share_of(box->weight, profile->weight));
    fprintf(stream, "<rect x='%.2f' y='%u' width='%.2f' height='%d' rx='2' fill='#%06x'/>", left,
            top, MAX(width - 1, width / 2), ROW - 1, colour_of(box->function));
    if (*label)
        print_escaped(stream, "<text x='%.2f' y='%u'>%s</text>", left + TEXT_INSET, top + ROW - 6,
                      label);
    fputs("</g>\n", stream);
}

static void draw_heading(const Profile *profile, FILE *stream)
{
    g_autofree char *title = export_title(profile);

    g_autofree char *amount = amount_text(profile->event, profile->weight);

    print_escaped(stream, "<text class='title' x='%d' y='26'>%s</text>\n", MARGIN, title);
    fprintf(stream, "<text class='note' x='%d' y='44'>%s %s", MARGIN, amount, profile->event->name);
    if (profile->event->is_sampled && profile->account.rate > 0)
        fprintf(stream, " at %.0f Hz", profile->account.rate);
    fprintf(stream, ". Width is %s; callers are below.</text>\n", profile->event->name);

    for (guint i = 0; i < profile->warnings->len; i++) {
        g_autofree char *warning =
            with_project_paths(profile, warning_at(profile->warnings, i)->text);
        g_autofree char *label = fitted(warning, WIDTH - 2 * MARGIN);
        print_escaped(stream, "<text class='warning' x='%d' y='%u'>%s<title>%s</title></text>\n",
                      MARGIN, HEADING + i * ROW + 6, label, warning);
    }
}

static void write_svg(const Profile *profile, FILE *stream)
{
    g_autoptr(CallTree) tree = call_tree_new(profile);
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(Box));
    guint deepest = 0;

    if (profile->weight)
        lay_out(profile, call_tree_root(tree), 0, 0, boxes);
    for (guint i = 0; i < boxes->len; i++)
        deepest = MAX(deepest, g_array_index(boxes, Box, i).depth);

    guint lowest_row = HEADING + (profile->warnings->len + deepest) * ROW;
    guint height = lowest_row + ROW + MARGIN;
    fprintf(stream,
            "<?xml version='1.0' encoding='UTF-8'?>\n"
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%u' viewBox='0 0 %d %u'"
            " font-family='monospace' font-size='12' fill='#1d1a16'>\n"
            "<style>.title{font-size:16px;font-weight:bold} .note{fill:#6b655c}"
            " .warning{fill:#b45309} g:hover rect{stroke:#1d1a16}</style>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, height, WIDTH, height);
    draw_heading(profile, stream);
    for (guint i = 0; i < boxes->len; i++) {
        const Box *box = &g_array_index(boxes, Box, i);
        draw_box(profile, box, lowest_row - box->depth * ROW, stream);
    }
    fputs("</svg>\n", stream);
}

REGISTER_EXPORT(.name = "svg", .suffix = ".svg", .functions_only = true, .write = write_svg)
